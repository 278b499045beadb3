//! A real room and a real predictor, with a script that forges, alters and drops what they send.

use std::sync::Arc;

use retick::math::Rng;
use retick_arena::Arena;
use retick_portable::Sweep;
use retick_protocol::fuzz;

/// The match itself is made afresh for each input, so the empty script is the real conversation.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut rng = Rng::new(1);
    (0..32).map(|len| (0..len * 5).map(|_| rng.next_u32() as u8).collect()).collect()
}

pub fn run(script: &[u8]) {
    if fuzz::streams(script) {
        fuzz::conversation(&Arc::new(Arena::default()), script);
    } else {
        fuzz::conversation(&Arc::new(Sweep { skips_math: true, ..Sweep::default() }), script);
    }
}
