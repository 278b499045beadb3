//! The worlds that must keep up with the straight run. Each mode has its own, so a mismatch says
//! which treatment the game does not survive.

use retick::math::Rng;
use retick::{Game, Input, Seat, Simulation, TickInputs};

use super::straight::{RETAINED, Straight};
use super::{SyncError, SyncMismatch, SyncMismatchKind, SyncMode};

/// The first finds what no snapshot carries. The second finds what a loaded world rebuilds in
/// another way, which can take a while to show.
const RELOAD_INTERVALS_TICKS: [u64; 2] = [1, 97];
/// Keeps the guesses apart from the bots' draws, so that the modes do not change the match.
const GUESS_STREAM: u64 = 1;

pub(super) struct Worlds<G> {
    twin: Simulation<G>,
    rewound: Option<Simulation<G>>,
    guesser: Option<Guesser<G>>,
    /// Each with the ticks between its loads.
    reloaded: Vec<(u64, Simulation<G>)>,
}

impl<G: Game> Worlds<G> {
    pub(super) fn new(
        straight: &Straight<G>,
        modes: &[SyncMode],
        seed: u64,
    ) -> Result<Self, SyncError> {
        let world_for = |mode| modes.contains(&mode).then(|| straight.copy()).transpose();
        let mut reloaded = Vec::new();
        for interval in RELOAD_INTERVALS_TICKS {
            reloaded.extend(world_for(SyncMode::Reload)?.map(|world| (interval, world)));
        }
        let rng = Rng::with_stream(seed, GUESS_STREAM);
        Ok(Self {
            twin: straight.copy()?,
            rewound: world_for(SyncMode::Rollback)?,
            guesser: world_for(SyncMode::WrongGuess)?.map(|world| Guesser { world, rng }),
            reloaded,
        })
    }

    /// Call it before each step of the straight run.
    pub(super) fn reload(&mut self, straight: &Straight<G>) -> Result<(), SyncError> {
        for (interval, world) in &mut self.reloaded {
            if straight.tick().0.is_multiple_of(*interval) {
                *world = straight.copy()?;
            }
        }
        Ok(())
    }

    /// Call it after each.
    pub(super) fn follow(&mut self, straight: &Straight<G>) -> Result<(), SyncMismatch> {
        straight.check_tracking(&self.twin)?;
        straight.check_step(&mut self.twin, SyncMismatchKind::FirstRun)?;
        for (_, world) in &mut self.reloaded {
            straight.check_step(world, SyncMismatchKind::Reload)?;
        }
        if let Some(world) = &mut self.rewound {
            straight.check_step(world, SyncMismatchKind::Rollback)?;
            world.rewind(straight.oldest_tick()).expect(RETAINED);
            while world.tick() != straight.tick() {
                straight.check_step(world, SyncMismatchKind::Rollback)?;
            }
        }
        // It trails, so that no guess is of a tick that the straight run has yet to reach. The
        // worlds share their statics, and a guess must not spoil the run that it is held against.
        let is_due = |guesser: &&mut Guesser<G>| {
            guesser.world.tick() + u64::from(straight.depth()) == straight.tick()
        };
        self.guesser.as_mut().filter(is_due).map_or(Ok(()), |guesser| guesser.advance(straight))
    }

    /// Call it after the last.
    pub(super) fn finish(self, straight: &Straight<G>) -> Result<(), SyncMismatch> {
        let Some(mut guesser) = self.guesser else { return Ok(()) };
        while guesser.world.tick() != straight.tick() {
            guesser.advance(straight)?;
        }
        Ok(())
    }
}

struct Guesser<G> {
    world: Simulation<G>,
    rng: Rng,
}

impl<G: Game> Guesser<G> {
    fn advance(&mut self, straight: &Straight<G>) -> Result<(), SyncMismatch> {
        let confirmed = self.world.tick();
        for _ in 0..=self.rng.below(straight.depth().into()) {
            let guess = self.guess();
            self.world.step(&guess);
        }
        self.world.rewind(confirmed).expect(RETAINED);
        straight.check_step(&mut self.world, SyncMismatchKind::WrongGuess)
    }

    /// What a client would guess, with some players doing something else or gone.
    fn guess(&mut self) -> TickInputs<G> {
        let mut guess = self.world.inputs().repeat();
        for (seat, input) in Seat::all(self.world.seats()).zip(guess.seats_mut()) {
            match self.rng.below(8) {
                0 => *input = None,
                1 => *input = Some(G::Input::neutral()),
                2..=5 => *input = Some(self.world.bot_input(seat, &mut self.rng)),
                _ => {}
            }
        }
        guess
    }
}
