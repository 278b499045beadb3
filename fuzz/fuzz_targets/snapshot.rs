#![no_main]

use retick_fuzz::{snapshot, write_seeds};

libfuzzer_sys::fuzz_target!(init: write_seeds(snapshot::seeds()), |bytes: &[u8]| {
    snapshot::run(bytes);
});
