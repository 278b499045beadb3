//! A match with no network.

mod rounds;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use retick::ecs::Touched;
use retick::math::Rng;
use retick::{Game, Input, Seat, Setup, SetupError, Simulation};

use self::rounds::Rounds;
use super::pacer::Pacer;
use super::results::Results;
use crate::{
    Backlog, Choice, ConnectionState, Driver, Frame, LocalInput, Notice, SessionError,
    SessionStatus,
};

/// After a longer frame the match slows down instead of rushing.
const MAX_FRAME_TICKS: u32 = 16;

/// Plays offline, on Bevy's real clock. The local players have the first seats, and the game's bot
/// plays the others.
pub struct LocalDriver<G: Game> {
    simulation: Simulation<G>,
    touched: Touched,
    backlog: Backlog<G>,
    pacer: Pacer,
    rounds: Rounds<G>,
    results: Results,
    players: u8,
    bots: u8,
    bot_choices: Rng,
    pending: LocalInput<G>,
    is_paused: bool,
    /// Set once it has stopped for good.
    end: Option<SessionStatus>,
    notices: VecDeque<Notice<G>>,
}

impl<G: Game> LocalDriver<G> {
    /// A new match for one player, with round after round. All its chance comes from the seed.
    pub fn start(game: G, setup: Setup<G::Config>) -> Result<Self, SetupError> {
        let simulation = Simulation::builder(Arc::new(game)).build(setup.clone())?;
        let mut driver = Self::new(simulation, !setup.seed);
        driver.rounds.open_with(setup);
        Ok(driver)
    }

    /// Continues `simulation`, such as a saved game. The bots' choices and later rounds' seeds come
    /// from `seed`. A simulation does not keep its config, so another round follows only after
    /// [`MatchLobby::set_config`](crate::MatchLobby::set_config).
    pub fn new(simulation: Simulation<G>, seed: u64) -> Self {
        Self {
            touched: Touched::default(),
            backlog: Backlog::after(simulation.tick()),
            pacer: Pacer::new(simulation.identity().tick_rate()),
            rounds: Rounds::new(&simulation, seed),
            results: Results::after(&simulation),
            players: 1,
            bots: u8::MAX,
            bot_choices: Rng::new(seed),
            pending: LocalInput::default(),
            is_paused: false,
            end: None,
            notices: VecDeque::new(),
            simulation,
        }
    }

    /// How many play on this machine. With none, the bots play alone.
    #[must_use]
    pub fn with_local_players(self, players: u8) -> Self {
        Self { players, ..self }
    }

    /// The most seats that bots fill, from the last one. The rest stay empty.
    #[must_use]
    pub fn with_bots(self, bots: u8) -> Self {
        Self { bots, ..self }
    }

    /// The loadouts of the first seats, in order. Other bots bring [`Game::bot_loadout`].
    #[must_use]
    pub fn with_loadouts(mut self, loadouts: impl IntoIterator<Item = G::Loadout>) -> Self {
        self.rounds.loadouts = loadouts.into_iter().enumerate().collect();
        self
    }

    /// How long a round runs on after its outcome. By default the next tick starts a new one.
    /// With [`Duration::MAX`] that waits for [`MatchLobby::start_now`](crate::MatchLobby::start_now).
    #[must_use]
    pub fn with_round_pause(mut self, pause: Duration) -> Self {
        self.rounds.pause = pause;
        self
    }

    /// Stops or resumes the clock. A press made meanwhile counts in the next tick that runs.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Whether the clock is stopped.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// The match, for its outcome, its CRC or a snapshot.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    fn first_bot(&self) -> u8 {
        self.simulation.seats().saturating_sub(self.bots).max(self.players)
    }

    fn step(&mut self) {
        let (first_bot, last) = (self.first_bot(), self.simulation.inputs().repeat());
        let seats = Seat::all(self.simulation.seats()).map(|seat| {
            if seat.number() < self.players {
                let held = || last.seats().get(seat.index()).cloned().flatten();
                let input = self.pending.take(seat.index()).or_else(held);
                Some(input.unwrap_or_else(G::Input::neutral).sanitize())
            } else {
                let is_bot = seat.number() >= first_bot;
                is_bot.then(|| self.simulation.bot_input(seat, &mut self.bot_choices))
            }
        });
        let seats = seats.collect();
        let inputs = self.rounds.changes(&self.simulation, first_bot).with_seats(seats);
        self.simulation.step(&inputs);
        self.backlog.collect(&self.simulation, self.simulation.tick());
        if let Some(result) = self.results.check(&self.simulation) {
            self.rounds.end(self.simulation.tick());
            self.notices.push_back(result);
        }
    }

    fn refuse_crowd(&mut self) {
        let (players, seats) = (self.players, self.simulation.seats());
        let text = format!("{players} local players do not fit in a match of {seats} seats");
        self.end = Some(SessionStatus::new(ConnectionState::Failed, &text));
        self.notices.push_back(Notice::Error(SessionError::Other(text)));
    }
}

impl<G: Game> Driver<G> for LocalDriver<G> {
    fn submit(&mut self, player: usize, input: G::Input) {
        if player < usize::from(self.players) {
            self.pending.submit_for(player, input);
        }
    }

    fn choose(&mut self, choice: Choice<G>) {
        match choice {
            Choice::Loadout { player, loadout } if player < usize::from(self.players) => {
                self.rounds.loadouts.insert(player, loadout);
            }
            Choice::Config(config) => self.rounds.config = Some(config),
            Choice::StartNow => self.rounds.skip_pause(),
            Choice::Loadout { .. } | Choice::Ready(_) => {}
        }
    }

    fn frame(&mut self, elapsed: Duration, show: &mut dyn FnMut(Frame<'_, G>)) {
        if self.players > self.simulation.seats() {
            if self.end.is_none() {
                self.refuse_crowd();
            }
            return;
        }
        let first_bot = self.first_bot();
        self.rounds.open(&mut self.simulation, first_bot);
        if !self.is_paused && self.end.is_none() {
            (0..self.pacer.advance(elapsed, MAX_FRAME_TICKS)).for_each(|_| self.step());
        }
        self.touched.clear();
        self.simulation.drain_touched(&mut self.touched);
        let frame = Frame::new(&self.simulation, &self.touched).overstep(self.pacer.overstep());
        show(frame.seats(Seat::all(self.players)).backlog(&self.backlog));
        self.backlog.clear();
    }

    fn poll_notice(&mut self) -> Option<Notice<G>> {
        self.notices.pop_front()
    }

    fn status(&self) -> SessionStatus {
        let text = if self.is_paused { "paused" } else { "playing offline" };
        self.end.clone().unwrap_or_else(|| SessionStatus::new(ConnectionState::Playing, text))
    }

    fn leave(&mut self) {
        self.end
            .get_or_insert_with(|| SessionStatus::new(ConnectionState::Ended, "left the match"));
    }
}
