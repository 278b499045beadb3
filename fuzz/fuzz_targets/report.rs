#![no_main]

use retick_fuzz::{report, write_seeds};

libfuzzer_sys::fuzz_target!(init: write_seeds(report::seeds()), |bytes: &[u8]| {
    report::run(bytes);
});
