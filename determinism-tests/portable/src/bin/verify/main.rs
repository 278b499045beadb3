//! Runs the replay on standard input again. It exits with 1 on a mismatch, and 2 on a bad file.

#[cfg_attr(target_arch = "wasm32", path = "wasm.rs")]
mod host;

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;

use retick::Game;
use retick::replay::{Mismatch, Replay};
use retick_arena::Arena;
use retick_portable::Sweep;
#[cfg(feature = "tumble")]
use retick_tumble::{Tumble2d, Tumble3d};

/// A line to print, and whether all was well.
type Verdict = Result<(String, bool), Box<dyn Error>>;

fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| host::print(&panic.to_string())));
    let (line, code) = match verify_input() {
        Ok((line, agrees)) => (line, u8::from(!agrees)),
        Err(error) => (format!("error: {error}"), 2),
    };
    host::print(&line);
    code.into()
}

fn verify_input() -> Verdict {
    let replay = Replay::from_bytes(host::input()?)?;
    if replay.is_truncated() || replay.last_tick() == replay.first_tick() {
        return Err("the replay is cut short, or holds no tick".into());
    }
    match replay.identity().name() {
        Sweep::NAME => verify(&replay, Sweep::default()),
        #[cfg(feature = "tumble")]
        Tumble2d::NAME => verify(&replay, Tumble2d),
        #[cfg(feature = "tumble")]
        Tumble3d::NAME => verify(&replay, Tumble3d),
        _ => verify(&replay, Arena::default()),
    }
}

fn verify<G: Game>(replay: &Replay, game: G) -> Verdict {
    let game = Arc::new(game);
    let verification = replay.verify(&game, |_| {})?;
    if let Some(mismatch) = &verification.first_mismatch {
        return Ok((describe(mismatch), false));
    }
    // Snapshots must be portable too: each keyframe loads here, and the match goes on from it.
    for keyframe in replay.keyframes() {
        let mut playback = replay.play(&game)?;
        playback.seek(keyframe)?;
        playback.step()?;
    }
    Ok((format!("{} ticks, CRC {:08x}", verification.ticks, verification.crc), true))
}

fn describe(mismatch: &Mismatch) -> String {
    let Mismatch { tick, recorded, found, differences, writers, .. } = mismatch;
    let crcs = format!("tick {} has CRC {found:08x}, not {recorded:08x}", tick.0);
    match differences.first() {
        Some(first) => format!("{crcs}; {first}, written by {}", writers.join(", ")),
        None => crcs,
    }
}
