//! What the subcommands that play on a relay share.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use retick::math::Rng;
use retick::{Game, Seat, Tick};
use retick_connection::Error;
use retick_connection::cli::Args;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Planted;
use crate::cli::console::Console;

pub(crate) const REFRESH_INTERVAL: Duration = Duration::from_millis(100);
/// Shells report death by a signal as this plus its number.
const EXIT_SIGNALLED: usize = 128;

/// What a client's bot brings. It must choose before it knows its seat.
pub(crate) fn seeded_loadout<G: Game>(game: &G, seed: u64) -> G::Loadout {
    game.bot_loadout(Seat::new(0), &mut Rng::new(seed))
}

/// Ctrl-C and SIGTERM. Leaving properly frees the seat at once.
pub(crate) struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    pub(crate) fn catch() -> Self {
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
            if let Err(error) =
                signal_hook::flag::register_usize(signal, caught.clone(), signal as usize)
            {
                tracing::warn!("cannot catch signal {signal}: {error}");
            }
        }
        Self(caught)
    }

    /// `None` until a signal has come.
    pub(crate) fn exit_code(&self) -> Option<ExitCode> {
        let signal = self.0.load(Ordering::Relaxed);
        (signal != 0).then(|| ((EXIT_SIGNALLED + signal) as u8).into())
    }
}

/// The flag `--plant`, with the flags that it depends on.
pub(crate) struct Plant<'a> {
    pub(crate) tick: u64,
    pub(crate) every: Option<u64>,
    pub(crate) last_tick: u64,
    pub(crate) seed: u64,
    pub(crate) client: &'a Args,
}

impl Plant<'_> {
    /// Plays with the fault in `game`, and then says on stderr what it was.
    pub(crate) fn around<G: Game>(
        self,
        game: G,
        console: &Console,
        play: impl FnOnce(Arc<Planted<G>>) -> Result<ExitCode, Error>,
    ) -> Result<ExitCode, Error> {
        let Self { tick, every, last_tick, seed, client } = self;
        if tick > last_tick {
            let text = format!("--plant {tick} would never run with --ticks {last_tick}");
            return Err(Error::Usage(text));
        }
        if client.stream {
            let text = "--plant needs a client that simulates: a streamed one takes every \
                        confirmed tick from the relay, so no wrong write would last";
            return Err(Error::Usage(text.to_owned()));
        }
        let planted = Arc::new(Planted::new(game, Tick(tick), seed).every(every.unwrap_or(0)));
        let exit = play(planted.clone())?;
        console.note(match (planted.fault(), every) {
            (Some(fault), None) => format!("planted at tick {tick}: {fault}"),
            (Some(fault), Some(every)) => {
                format!("planted every {every} ticks from {tick}, last: {fault}")
            }
            (None, _) => format!("planted nothing: this client never ran tick {tick}"),
        });
        Ok(exit)
    }
}
