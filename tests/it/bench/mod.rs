//! Benchmarks, as ignored tests that `make` runs.

mod fleet;
mod heal;
mod heals;
mod replicas;
mod speed;
