#![no_main]

use retick_fuzz::{packets, write_seeds};

libfuzzer_sys::fuzz_target!(init: write_seeds(packets::seeds()), |bytes: &[u8]| {
    packets::run(bytes);
});
