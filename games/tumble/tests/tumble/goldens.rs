//! The recordings that `scripts/test-cross` runs on other platforms.

use std::sync::Arc;

use retick::prelude::*;
use retick::replay::Replay;
use retick_tumble::{Progress, Tumble2d, Tumble3d};

use crate::census::Census;

fn still_plays<G: Game>(game: G, count: fn(&World) -> Census) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../determinism-tests/golden");
    let replay = Replay::from_bytes(std::fs::read(format!("{folder}/{}.replay", G::NAME)).unwrap());
    let (replay, game) = (replay.unwrap(), Arc::new(game));
    assert!(replay.verify(&game, |_| {}).unwrap().first_mismatch.is_none());

    let mut playback = replay.play(&game).unwrap();
    let broken = |world: &World| world.resource::<Progress>().unwrap().broken;
    playback.seek(replay.keyframes().find(|tick| tick.0 > 0).unwrap()).unwrap();
    let world = playback.simulation().world();
    let census = count(world);
    let is_mid_pile_up = broken(world) > 0 && census.sleeping_crates < census.crates;
    assert!(is_mid_pile_up && census.joints > 2 && census.contacts > 8, "{census:?}");
}

#[test]
fn the_golden_replays_still_play_and_have_a_keyframe_in_mid_pile_up() {
    still_plays(Tumble2d, Census::of_2d);
    still_plays(Tumble3d, Census::of_3d);
}
