//! ggrs's SyncTest, with the match on screen.

use std::time::Duration;

use bevy_ggrs::ggrs::{self, InputStatus, PlayerHandle, SessionBuilder};
use retick::math::Rng;
use retick::{Game, Input, Seat, Setup, Simulation};
use retick_connection::ClientStats;
use retick_p2p::limits::{MAX_INPUT_BYTES, MAX_PREDICTION_TICKS};
use retick_p2p::{Error, WireInput};

use super::plugin::{GgrsSession, Lender};
use crate::{Driver, Frame, GgrsDriver, LocalInput, Notice, SessionStatus};

/// Plays offline under ggrs's SyncTest, which goes back on every tick, runs the last ticks again
/// and compares their CRCs. A difference fails the session with
/// [`NotDeterministic`](crate::SessionError::NotDeterministic).
///
/// The app needs the [`PeerPlugin`](crate::PeerPlugin). The local players have the first seats and
/// the game's bot has the others. A new round starts a second after each outcome.
pub struct SyncTestDriver<G: Game> {
    follower: GgrsDriver<G>,
    /// `None` while bevy_ggrs has it.
    session: Option<GgrsSession<G>>,
    check_distance: ggrs::Frame,
    players: u8,
    pending: LocalInput<G>,
    bot_choices: Rng,
}

impl<G: Game> SyncTestDriver<G> {
    /// A new match for one player, which goes back by `check_distance` ticks.
    ///
    /// # Errors
    /// If the game cannot be set up, its input is too long for ggrs, or `check_distance` is not
    /// from 2 to [`MAX_PREDICTION_TICKS`].
    pub fn start(game: G, setup: Setup<G::Config>, check_distance: u32) -> Result<Self, Error> {
        // At a distance of 1 ggrs compares nothing.
        if !(2..=MAX_PREDICTION_TICKS).contains(&check_distance) {
            return Err(Error::Usage(format!(
                "the check distance must be from 2 to {MAX_PREDICTION_TICKS}, not {check_distance}"
            )));
        } else if G::Input::MAX_BYTES > MAX_INPUT_BYTES {
            let text = format!("under ggrs an input can have at most {MAX_INPUT_BYTES} bytes");
            return Err(Error::Usage(text));
        }
        let (pause_ticks, bot_choices) = (game.tick_rate().into(), Rng::new(!setup.seed));
        let simulation = Simulation::new(game, setup.clone())?;
        let session = SessionBuilder::new()
            .with_num_players(setup.seats.into())?
            .with_max_prediction_window(check_distance as usize + 1)
            .with_check_distance(check_distance as usize)
            .start_synctest_session()?;
        let driver = retick_p2p::Stepper::new(simulation).with_rounds(setup, pause_ticks);
        Ok(Self {
            follower: GgrsDriver::under(driver, "a SyncTestDriver needs the PeerPlugin in the app"),
            session: Some(GgrsSession::SyncTest(session)),
            check_distance: check_distance.cast_signed(),
            players: 1,
            pending: LocalInput::default(),
            bot_choices,
        })
    }

    /// How many play on this machine, up to the number of seats. With none, the bots play alone.
    #[must_use]
    pub fn with_local_players(self, players: u8) -> Self {
        Self { players: players.min(self.simulation().seats()), ..self }
    }

    /// The match, for its outcome, its CRC or a snapshot.
    pub fn simulation(&self) -> &Simulation<G> {
        self.follower.simulation()
    }

    pub(super) fn mismatch(&mut self, frame: ggrs::Frame) {
        self.follower.mismatch(frame);
    }
}

impl<G: Game> Driver<G> for SyncTestDriver<G> {
    fn submit(&mut self, player: usize, input: G::Input) {
        if player < usize::from(self.players) {
            self.pending.submit_for(player, input);
        }
    }

    fn frame(&mut self, elapsed: Duration, show: &mut dyn FnMut(Frame<'_, G>)) {
        self.follower.frame(elapsed, show);
    }

    fn poll_notice(&mut self) -> Option<Notice<G>> {
        self.follower.poll_notice()
    }

    fn status(&self) -> SessionStatus {
        self.follower.status()
    }

    fn stats(&self) -> Option<ClientStats> {
        self.follower.stats()
    }

    fn leave(&mut self) {
        self.follower.leave();
    }
}

impl<G: Game> Lender<G> for SyncTestDriver<G> {
    fn lend(&mut self) -> Option<(GgrsSession<G>, u32)> {
        self.follower.note_sync_test(Seat::all(self.players).collect());
        let session = self.session.take().filter(|_| !self.follower.is_over())?;
        Some((session, self.simulation().identity().tick_rate()))
    }

    fn take_back(&mut self, session: GgrsSession<G>) {
        self.session = Some(session);
    }

    fn input(&mut self, handle: PlayerHandle) -> WireInput<G::Input> {
        let simulation = self.follower.simulation();
        WireInput::new(Some(if handle < usize::from(self.players) {
            let held = || simulation.inputs().repeat().seats().get(handle).cloned().flatten();
            self.pending.take(handle).or_else(held).unwrap_or_else(Input::neutral)
        } else {
            simulation.bot_input(Seat::new(handle as u8), &mut self.bot_choices)
        }))
    }

    fn checksum(&self) -> u128 {
        self.follower.checksum()
    }

    fn load(&mut self, frame: ggrs::Frame) {
        self.follower.load(frame);
    }

    fn advance(&mut self, inputs: &[(WireInput<G::Input>, InputStatus)]) {
        self.follower.advance(WireInput::seats(inputs));
        self.follower.confirm(self.follower.ggrs_frame() - self.check_distance);
    }
}
