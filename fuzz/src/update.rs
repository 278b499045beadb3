//! Updates of a streamed view, as the first and as a later one.

use std::sync::{Arc, LazyLock};

use retick_arena::Arena;
use retick_protocol::fuzz;

static GAME: LazyLock<Arc<Arena>> = LazyLock::new(Arc::default);
static REAL: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| fuzz::real_updates(&GAME));

pub fn seeds() -> Vec<Vec<u8>> {
    assert!(REAL.iter().all(|seed| run(seed)), "a real update does not apply");
    REAL.clone()
}

/// Says whether a replica applied it.
pub fn run(bytes: &[u8]) -> bool {
    fuzz::update(&GAME, &REAL[0], bytes)
}
