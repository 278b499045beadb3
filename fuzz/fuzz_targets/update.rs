#![no_main]

use retick_fuzz::{update, write_seeds};

libfuzzer_sys::fuzz_target!(init: write_seeds(update::seeds()), |bytes: &[u8]| {
    update::run(bytes);
});
