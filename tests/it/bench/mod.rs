//! Benchmarks, as ignored tests that `make` runs.

mod fleet;
mod heal;
mod replicas;
mod speed;
