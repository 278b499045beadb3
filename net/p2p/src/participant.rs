use std::fmt;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ggrs::{Frame, GgrsEvent, InputStatus, P2PSession, PlayerHandle, SpectatorSession};
use retick::ecs::Touched;
use retick::{Game, Setup, Simulation, Tick};

use crate::controls::Controls;
use crate::farewell::Farewell;
use crate::limits::MAX_MESSAGE_BYTES;
use crate::link::{Link, Links, Socket};
use crate::meeting::Meeting;
use crate::play::Play;
use crate::{
    Error, GgrsConfig, GgrsSession, Network, NetworkError, PeerEvent, PeerOptions, PeerStats,
    SavedReport, Status, Terms, WireInput, lock,
};

/// All of a peer but its ggrs session and its pacing, for a caller that must own those, as
/// bevy_ggrs does. Others use a [`Peer`](crate::Peer).
///
/// Call [`update`](Self::update) every frame. It gives out the session once. From then on, feed the
/// session from [`local_input`](Self::local_input), answer its requests with
/// [`checksum`](Self::checksum), [`load`](Self::load) and [`advance`](Self::advance), and show it to
/// an `observe_` method every frame. Keep all of that up until the status [is over](Status::is_over).
pub struct Participant<G: Game> {
    game: Arc<G>,
    options: PeerOptions<G>,
    links: Arc<Mutex<Links>>,
    controls: Vec<Controls<G>>,
    meeting: Meeting,
    play: Option<Play<G>>,
    farewell: Option<Farewell>,
    status: Status,
    now: Duration,
}

impl<G: Game> Participant<G> {
    /// Checks the options. Nothing is sent before the first [`update`](Self::update).
    pub fn new(
        game: Arc<G>,
        network: impl Network,
        options: PeerOptions<G>,
    ) -> Result<Self, Error> {
        WireInput::<G::Input>::check_size()?;
        let setup = Setup::new(options.seats, 0, options.config.clone().unwrap_or_default());
        let identity = Simulation::builder(game.clone()).build(setup)?.identity().clone();
        options.check()?;
        let nonce = getrandom::u64()
            .map_err(|cause| NetworkError::new(format!("no random numbers: {cause}")))?
            .max(1);
        let meeting = Meeting::new(&*game, identity, &options, nonce);
        let greeting = meeting.greeting();
        if greeting.len() > MAX_MESSAGE_BYTES {
            return Err(Error::Usage(format!(
                "the game's identity, config and loadouts take {} bytes, and the most is {MAX_MESSAGE_BYTES}",
                greeting.len()
            )));
        }
        Ok(Self {
            links: Arc::new(Mutex::new(Links::new(Box::new(network), nonce, greeting))),
            controls: options.players.iter().map(Controls::new).collect(),
            status: Status::Meeting { present: meeting.players_present(), seats: options.seats },
            game,
            options,
            meeting,
            play: None,
            farewell: None,
            now: Duration::ZERO,
        })
    }

    /// Does all that is due, and never blocks but to write a replay or a report. `now` is the real
    /// time since any fixed moment. Returns the session once, when all peers have agreed.
    #[must_use = "the match cannot run without the session"]
    pub fn update(&mut self, now: Duration) -> Option<GgrsSession<G>> {
        if self.status.is_over() {
            return None;
        }
        self.now = now;
        let polled = lock(&self.links).poll(now);
        let mut session = None;
        if let Some(farewell) = &mut self.farewell {
            if polled.is_err() || farewell.is_over(now, &mut lock(&self.links)) {
                self.status = farewell.ending.clone();
            }
        } else {
            match polled.map_err(Error::from).and_then(|()| self.progress()) {
                Ok(made) => session = made,
                Err(error) => self.fail(error),
            }
        }
        lock(&self.links).flush();
        session
    }

    /// Gives a reading of the controls. Readings between two ticks are
    /// [latched](retick::Input::latch). A bot or a spectator ignores them.
    pub fn submit(&mut self, reading: G::Input) {
        self.submit_for(0, reading);
    }

    /// The same for one of the [local players](PeerOptions::local_players), counted from 0.
    pub fn submit_for(&mut self, player: usize, reading: G::Input) {
        if let Some(controls) = self.controls.get_mut(player) {
            controls.source.submit(reading, self.status == Status::Playing);
        }
    }

    /// What to give to ggrs's `add_local_input`. It is the same until a frame has been advanced.
    pub fn local_input(&mut self, handle: PlayerHandle) -> WireInput<G::Input> {
        let Some(play) = &mut self.play else { return WireInput::default() };
        let mut local = play.terms.local().seats.iter().zip(&mut self.controls);
        let Some((&seat, controls)) = local.find(|(seat, _)| seat.index() == handle) else {
            return WireInput::default();
        };
        let frame = play.stepper.frame();
        if let Some((_, given)) = controls.given.filter(|(given_for, _)| *given_for == frame) {
            play.stats.stalled_ticks += u64::from(play.stats.seat == Some(seat));
            return given;
        }
        let tick = Tick(frame as u64 + 1) + self.options.input_delay.into();
        let is_there = self.options.stop_at.is_none_or(|stop| tick <= stop);
        if is_there {
            play.stats.inputs_sent += 1;
            play.stats.last_input_tick = tick;
        }
        let input =
            WireInput::new(is_there.then(|| controls.source.next(play.stepper.simulation(), seat)));
        controls.given = Some((frame, input));
        input
    }

    /// The answer to ggrs's request to save.
    pub fn checksum(&self) -> u128 {
        self.play.as_ref().map_or(0, |play| play.stepper.checksum())
    }

    /// Does ggrs's request to load.
    pub fn load(&mut self, frame: Frame) {
        let Some(play) = &mut self.play else { return };
        let from = play.stepper.simulation().tick();
        if let Err(error) = play.stepper.load(frame) {
            return self.fail(error);
        }
        let depth = from.saturating_since(play.stepper.simulation().tick());
        play.stats.rollbacks += u64::from(depth > 0);
        play.stats.max_rollback = play.stats.max_rollback.max(depth);
    }

    /// Does ggrs's request to advance.
    pub fn advance(&mut self, inputs: &[(WireInput<G::Input>, InputStatus)]) {
        let Some(play) = &mut self.play else { return };
        play.start();
        let before = play.stepper.simulation().tick();
        play.stepper.advance(WireInput::seats(inputs));
        play.stats.steps += play.stepper.simulation().tick().saturating_since(before);
        let mut links = lock(&self.links);
        links.frame = links.frame.max(play.stepper.frame() as u32);
    }

    /// Takes the events and figures of a [`GgrsSession::Players`]. Returns how many frames ggrs
    /// recommends to wait, for a caller that does not pace by `frames_ahead`.
    pub fn observe_players(&mut self, session: &mut P2PSession<GgrsConfig<G>>) -> u32 {
        let handles = self.play.iter().flat_map(Play::remote_handles);
        let ping = handles.filter_map(|it| Some(session.network_stats(it).ok()?.ping)).max();
        self.observe(session.events().collect(), ping)
    }

    /// Takes the events and figures of a [`GgrsSession::Spectator`].
    pub fn observe_spectator(&mut self, session: &mut SpectatorSession<GgrsConfig<G>>) {
        let ping = session.network_stats().ok().map(|stats| stats.ping);
        self.observe(session.events().collect(), ping);
    }

    /// Says goodbye, so that the others go on at once. The status is [`Status::Closing`] until they
    /// have heard it. Dropping a participant says so too, but only once.
    pub fn leave(&mut self) {
        self.close(Status::Left);
    }

    /// Ends the match with an error, such as one from the session.
    pub fn fail(&mut self, error: Error) {
        self.close(Status::Failed(
            self.play.as_ref().and_then(Play::desync_error).unwrap_or(error),
        ));
    }

    /// Where it stands.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The rules.
    pub fn game(&self) -> &Arc<G> {
        &self.game
    }

    /// Who plays where, once all have agreed.
    pub fn terms(&self) -> Option<&Terms<G>> {
        Some(&self.play.as_ref()?.terms)
    }

    /// The world with its predicted ticks, once all have agreed. When the match ends, it goes back
    /// to the confirmed tick.
    pub fn simulation(&self) -> Option<&Simulation<G>> {
        Some(self.play.as_ref()?.stepper.simulation())
    }

    /// See [`Simulation::drain_touched`].
    pub fn drain_touched(&mut self, touched: &mut Touched) {
        if let Some(play) = &mut self.play {
            play.stepper.drain_touched(touched);
        }
    }

    /// The last tick that can no longer change.
    pub fn confirmed_tick(&self) -> Tick {
        self.play.as_ref().map_or(Tick::ZERO, |play| play.stepper.confirmed_tick())
    }

    /// The next thing that has happened.
    pub fn poll_event(&mut self) -> Option<PeerEvent<G::Outcome>> {
        self.play.as_mut()?.stepper.poll_event()
    }

    /// Its figures.
    pub fn stats(&self) -> PeerStats {
        let mut stats = self.play.as_ref().map(|play| play.stats).unwrap_or_default();
        lock(&self.links).fill(&mut stats);
        stats
    }

    /// The explained desyncs: at most one for each other peer.
    pub fn reports(&self) -> &[SavedReport] {
        self.play.as_ref().map_or(&[], |play| &play.reports)
    }

    /// Why the replay was cut short, if it was. The match goes on without it.
    pub fn replay_error(&self) -> Option<&io::Error> {
        self.play.as_ref()?.stepper.replay_error()
    }

    fn progress(&mut self) -> Result<Option<GgrsSession<G>>, Error> {
        let mut links = lock(&self.links);
        if let Some(play) = &mut self.play {
            let end = play.poll(self.now, &mut links)?;
            drop(links);
            match end {
                Some(end) => self.close(Status::Finished(end)),
                None if play.has_started => self.status = Status::Playing,
                None => {}
            }
            return Ok(None);
        }
        let Some(guests) = self.meeting.poll(self.now, &mut links)? else {
            let (present, seats) = (self.meeting.players_present(), self.options.seats);
            self.status = Status::Meeting { present, seats };
            return Ok(None);
        };
        let terms = Terms::between(&*self.game, guests);
        let play = Play::new(self.game.clone(), terms, &mut self.options, self.now, &mut links)?;
        drop(links);
        self.status = Status::Synchronizing;
        self.play.insert(play).session(&self.options, Socket(self.links.clone())).map(Some)
    }

    fn observe(&mut self, events: Vec<GgrsEvent<GgrsConfig<G>>>, ping_ms: Option<u128>) -> u32 {
        let Some(play) = &mut self.play else { return 0 };
        if let Some(ping_ms) = ping_ms {
            play.stats.rtt = Duration::from_millis(ping_ms as u64);
        }
        let handled = events.iter().try_for_each(|it| play.handle_ggrs(it, &mut lock(&self.links)));
        if let Err(error) = handled {
            self.fail(error);
        }
        let wait = |event: &_| match event {
            GgrsEvent::WaitRecommendation { skip_frames } => *skip_frames,
            _ => 0,
        };
        events.iter().map(wait).max().unwrap_or(0)
    }

    fn close(&mut self, ending: Status) {
        if self.farewell.is_some() {
            return;
        }
        let mut links = lock(&self.links);
        let waiting_for = match &mut self.play {
            Some(play) => play.close(&mut links),
            None => {
                let was_heard = |peer: &_| links.get(*peer).is_some_and(Link::may_listen);
                links.peers().into_iter().filter(was_heard).collect()
            }
        };
        self.farewell = Some(Farewell::new(ending, waiting_for, self.now, &mut links));
        self.status = Status::Closing;
    }
}

impl<G: Game> Drop for Participant<G> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.leave();
        }
    }
}

impl<G: Game> fmt::Debug for Participant<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Participant").field("status", &self.status).finish_non_exhaustive()
    }
}
