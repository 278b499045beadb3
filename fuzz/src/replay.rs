//! Replays. An input is the bodies of the chunks, and a last part whose length is cut off the file.

use std::sync::{Arc, LazyLock};

use retick::Game;
use retick::ecs::State;
use retick::replay::{RecorderOptions, Replay};
use retick_arena::Arena;
use retick_portable::Sweep;

use crate::{SEPARATOR, after, arena, parts, seal, show, sweep};

/// The magic and the format version.
const PREAMBLE_BYTES: usize = 10;
/// A chunk's length, the CRC of that, and the CRC of its body.
const CHUNK_PREFIX_BYTES: usize = 12;
const MAX_PLAYED_TICKS: usize = 16;

static FILES: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let options = RecorderOptions::default().keyframe_interval(4);
    [
        sweep(Sweep::default(), 1, 1).record(5, options.changes(true)),
        // These ticks hold the start of a round.
        after(148, sweep(Sweep::default(), 2, 0)).record(5, options),
        after(200, arena()).record(3, options.changes(true)),
    ]
});
static OTHER: LazyLock<Replay> =
    LazyLock::new(|| Replay::from_bytes(&FILES[0]).expect("it is whole"));

pub fn seeds() -> Vec<Vec<u8>> {
    let unsealed = FILES.iter().map(|file| {
        let (mut seed, mut rest) = (Vec::new(), &file[PREAMBLE_BYTES..]);
        while let Some(len) = rest.first_chunk().map(|len| u32::from_le_bytes(*len) as usize) {
            let (body, after) = rest[CHUNK_PREFIX_BYTES..].split_at(len);
            seed.extend([body, SEPARATOR].concat());
            rest = after;
        }
        assert_eq!(file_of(&seed), *file, "sealing is out of date");
        seed
    });
    unsealed.chain([FILES[1].clone()]).collect()
}

fn file_of(input: &[u8]) -> Vec<u8> {
    let (mut file, mut bodies) = (FILES[0][..PREAMBLE_BYTES].to_vec(), parts(input));
    let cut = bodies.pop().map_or(0, <[u8]>::len);
    for body in bodies {
        let (mut body, len) = (body.to_vec(), body.len() as u32);
        seal::nested(&mut body);
        (len, crc32fast::hash(&len.to_le_bytes()), crc32fast::hash(&body)).encode(&mut file);
        file.append(&mut body);
    }
    file.truncate(file.len().saturating_sub(cut));
    file
}

pub fn run(bytes: &[u8]) {
    // The bytes as they are reach what handles damage.
    let _ = Replay::from_bytes(bytes).map_err(show);
    let Ok(replay) = Replay::from_bytes(file_of(bytes)).map_err(show) else { return };
    show(replay.build());
    replay.state_at(replay.last_tick()).iter().for_each(show);
    replay.first_difference(&OTHER).iter().flat_map(|it| &it.differences).for_each(show);
    match replay.identity().name() {
        Arena::NAME => play(&replay, Arena::default()),
        _ => play(&replay, Sweep::default()),
    }
}

fn play<G: Game>(replay: &Replay, game: G) {
    let Ok(mut playback) = replay.play(&Arc::new(game)).map_err(show) else { return };
    // It goes on after a mismatch, since the ticks' own CRCs cannot be mended.
    for _ in 0..MAX_PLAYED_TICKS {
        if playback.step().map_err(show) == Ok(false) {
            break;
        }
    }
    for tick in [replay.first_tick(), replay.last_tick()] {
        let _ = playback.seek(tick).map_err(show);
    }
}
