//! Benchmarks, as ignored tests that `make` runs.

mod heal;
mod speed;
