#![no_main]

use retick_fuzz::{inquiry, write_seeds};

libfuzzer_sys::fuzz_target!(init: write_seeds(inquiry::seeds()), |bytes: &[u8]| {
    inquiry::run(bytes);
});
