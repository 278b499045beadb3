#![no_main]

use retick_fuzz::{replay, write_seeds};

libfuzzer_sys::fuzz_target!(init: write_seeds(replay::seeds()), |bytes: &[u8]| {
    replay::run(bytes);
});
