//! The setting that the relay's property tests share.

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, and no files written.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(3847), failure_persistence: None, ..Config::default() }
}
