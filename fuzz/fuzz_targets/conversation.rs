#![no_main]

use retick_fuzz::{conversation, write_seeds};

libfuzzer_sys::fuzz_target!(init: write_seeds(conversation::seeds()), |bytes: &[u8]| {
    conversation::run(bytes);
});
