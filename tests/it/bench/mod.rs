//! Benchmarks, as ignored tests that `make` runs.

mod false_alarms;
mod fleet;
mod heal;
mod heals;
mod replicas;
mod speed;
mod workloads;
