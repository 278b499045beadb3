//! A match, from the agreement on.

mod comparing;
mod departures;
mod session;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use ggrs::Frame;
use retick::{Game, Simulation, Tick};
use retick_connection::DataDir;

use self::comparing::Comparison;
pub use self::session::GgrsSession;
use crate::limits::HISTORY_TICKS;
use crate::link::{Gate, Links};
use crate::message::Message;
use crate::{
    Checkpoint, Error, PeerEvent, PeerId, PeerOptions, PeerStats, SavedReport, Stepper, Terms,
    WireInput,
};

/// The place among the members of the peer that serves the spectators.
const HOST: usize = 0;

pub(crate) struct Play<G: Game> {
    pub(crate) terms: Terms<G>,
    pub(crate) stepper: Stepper<G>,
    pub(crate) stats: PeerStats,
    pub(crate) reports: Vec<SavedReport>,
    pub(crate) has_started: bool,
    /// The peers that it plays with: for a player all other players, and for the host the
    /// spectators too. A spectator has only the host.
    partners: Vec<Partner<G>>,
    stop_at: Option<Tick>,
    /// The CRCs of the latest confirmed ticks.
    crcs: VecDeque<u32>,
    unsent_crcs: Vec<u32>,
    crcs_due: Duration,
    /// The first desync that ends the match, and when to stop waiting for its explanation.
    desync: Option<(Tick, String, Duration)>,
    now: Duration,
    start_deadline: Duration,
    /// The confirmed tick, and since when it has been that.
    progress: (Tick, Duration),
    disconnect_timeout: Duration,
    data_dir: Option<DataDir>,
}

struct Partner<G: Game> {
    peer: PeerId,
    /// Its place among the members.
    place: usize,
    is_player: bool,
    is_synchronized: bool,
    /// It is no longer listened to.
    is_gone: bool,
    /// Those who are left have agreed on its last input.
    is_settled: bool,
    goodbye: Option<String>,
    /// It said goodbye, if only to another peer, so its last messages may still be on their way.
    has_stopped: bool,
    /// The places of the players that it last said were gone.
    gave_up: BTreeSet<usize>,
    comparison: Comparison<G>,
}

impl<G: Game> Play<G> {
    pub(crate) fn new(
        game: Arc<G>,
        terms: Terms<G>,
        options: &mut PeerOptions<G>,
        now: Duration,
        links: &mut Links,
    ) -> Result<Self, Error> {
        let simulation = (Simulation::builder(game).history(HISTORY_TICKS))
            .build_with_loadouts(terms.setup.clone(), terms.loadouts.iter().cloned())?;
        let crc = simulation.checksum();
        let mut stepper =
            Stepper::new(simulation).with_rounds(terms.setup.clone(), terms.round_pause_ticks);
        if let Some(sink) = options.replay.take() {
            stepper = stepper.with_replay(sink);
        }
        let (own_place, seats) = (terms.local_place(), terms.setup.seats);
        let plays = !terms.local().seats.is_empty();
        let mut partners = Vec::new();
        for (place, member) in terms.members.iter().enumerate() {
            let is_player = !member.seats.is_empty();
            let is_partner = plays && is_player || place == HOST || own_place == HOST;
            let Some(peer) = member.peer.filter(|_| is_partner) else { continue };
            let (inputs, delay) = match (plays, is_player) {
                (true, true) => (member.seats.len(), member.input_delay),
                (true, false) => (0, 0),
                (false, _) => (seats.into(), 0),
            };
            links.set_gate(peer, Gate::new(seats, inputs, WireInput::<G::Input>::SIZE, delay));
            partners.push(Partner {
                peer,
                place,
                is_player,
                is_synchronized: false,
                is_gone: false,
                is_settled: false,
                goodbye: None,
                has_stopped: false,
                gave_up: BTreeSet::new(),
                comparison: Comparison::default(),
            });
        }
        let hosts_stop = terms.members[HOST].stop_at.filter(|_| !plays);
        let stats = PeerStats {
            seat: terms.local().seats.first().copied(),
            confirmed: Checkpoint::new(Tick::ZERO, crc),
            input_delay: options.input_delay,
            ..PeerStats::default()
        };
        let mut play = Self {
            stop_at: options.stop_at.into_iter().chain(hosts_stop).min(),
            terms,
            stepper,
            stats,
            reports: Vec::new(),
            has_started: false,
            partners,
            crcs: [crc].into(),
            unsent_crcs: vec![crc],
            crcs_due: now,
            desync: None,
            now,
            progress: (Tick::ZERO, now),
            start_deadline: now.saturating_add(options.meeting_timeout),
            disconnect_timeout: options.disconnect_timeout,
            data_dir: options.data_dir.take(),
        };
        if let Some(tick) = play.stop_at {
            play.halt(tick, links);
        }
        Ok(play)
    }

    /// Returns the last tick, once the match is over for this peer.
    pub(crate) fn poll(
        &mut self,
        now: Duration,
        links: &mut Links,
    ) -> Result<Option<Checkpoint>, Error> {
        self.now = now;
        self.confirm(links)?;
        for index in 0..self.partners.len() {
            while let Some(message) = (links.next_message(self.partners[index].peer))
                .map_err(|what| self.broke(index, what))?
            {
                // A message may refer to the CRCs before it.
                self.handle(index, message, links)?;
                self.compare(index, now, links)?;
            }
            self.compare(index, now, links)?;
        }
        self.send_crcs(now, links);
        if let Some(end) = self.ending(now)? {
            return Ok(Some(end));
        }
        self.check_start(now)?;
        self.follow_departures(links)?;
        self.check_progress(now, links)?;
        Ok(None)
    }

    /// Ends the match here. Returns the peers that may still need something.
    pub(crate) fn close(&mut self, links: &mut Links) -> Vec<PeerId> {
        self.halt(Tick::ZERO, links);
        self.stepper.finish_replay();
        self.abandon_inquiries("the match ended before the other peer answered");
        self.send_crcs(Duration::MAX, links);
        let is_listening =
            |it: &&Partner<G>| it.goodbye.is_none() && (!it.is_gone || it.has_stopped);
        self.partners.iter().filter(is_listening).map(|partner| partner.peer).collect()
    }

    /// A desync explains whatever goes wrong after it.
    pub(crate) fn desync_error(&self) -> Option<Error> {
        self.desync.clone().map(|(tick, peer, _)| Error::Desync { peer, tick })
    }

    fn plays(&self) -> bool {
        self.stats.seat.is_some()
    }

    fn name(&self, index: usize) -> String {
        self.terms.members[self.partners[index].place].name.to_string()
    }

    fn broke(&self, index: usize, what: &'static str) -> Error {
        Error::Protocol { peer: self.name(index), what }
    }

    fn halt(&mut self, tick: Tick, links: &mut Links) {
        self.stepper.stop_at(tick);
        links.stop_frame = links.stop_frame.min(Frame::try_from(tick.0).unwrap_or(Frame::MAX));
    }

    fn handle(&mut self, index: usize, message: Message, links: &mut Links) -> Result<(), Error> {
        let partner = &mut self.partners[index];
        match message {
            Message::Goodbye(parting, reason) => self.hear_goodbye(index, parting, &reason)?,
            Message::Crcs(crcs) => {
                partner.comparison.add(crcs).map_err(|what| self.broke(index, what))?;
            }
            Message::Inquiry(message) => partner.comparison.hear(message),
            Message::Dropped if partner.is_player => {
                return Err(Error::Dropped { peer: self.name(index) });
            }
            _ if partner.is_gone => {}
            Message::Gone(remains) if partner.is_player => self.hear_of(index, remains, links)?,
            _ => return Err(self.broke(index, "sent a message out of turn")),
        }
        Ok(())
    }

    /// A tick is confirmed when it ran with the inputs that the gates hold. That is so whenever
    /// this is called, while ggrs's own figure can be ahead of a rollback.
    fn confirm(&mut self, links: &mut Links) -> Result<(), Error> {
        loop {
            let tick = self.stepper.confirmed_tick().next();
            let Some(used) = self.stepper.inputs(tick) else { return Ok(()) };
            for partner in self.partners.iter().filter(|it| it.is_player && self.plays()) {
                let frame = links.gate(partner.peer).and_then(|it| it.frame(tick.0 as u32 - 1));
                let Some(frame) = frame else { return Ok(()) };
                let given = frame.chunks(WireInput::<G::Input>::SIZE).map(WireInput::received);
                let mut seats = self.terms.members[partner.place].seats.iter().zip(given);
                if seats.any(|(seat, given)| {
                    WireInput::new(used.seats()[seat.index()].clone()) != given
                }) {
                    return Ok(());
                }
            }
            let crc = self.stepper.simulation().checksum_at(tick)?;
            self.stepper.confirm(tick.0 as Frame);
            self.note_crc(Checkpoint::new(tick, crc));
        }
    }

    fn check_start(&mut self, now: Duration) -> Result<(), Error> {
        if self.has_started {
            return Ok(());
        }
        let waiting = (0..self.partners.len()).filter(|it| !self.partners[*it].is_synchronized);
        let silent: Vec<String> = waiting.map(|index| self.name(index)).collect();
        if silent.is_empty() {
            self.start();
        } else if now >= self.start_deadline {
            let wanted = self.terms.members.iter().map(|it| it.seats.len().max(1)).sum();
            return Err(Error::NeverStarted { silent, present: wanted, wanted });
        }
        Ok(())
    }

    pub(crate) fn start(&mut self) {
        if !std::mem::replace(&mut self.has_started, true) {
            self.stepper.announce(PeerEvent::Started);
        }
    }

    fn ending(&self, now: Duration) -> Result<Option<Checkpoint>, Error> {
        let is_through = |tick| {
            self.partners.iter().all(|it| {
                let has_no_more = it.is_gone || it.has_stopped;
                !it.comparison.is_inquiring() && (has_no_more || it.comparison.is_through(tick))
            })
        };
        match &self.desync {
            Some((tick, peer, deadline)) if now >= *deadline || is_through(*tick) => {
                Err(Error::Desync { peer: peer.clone(), tick: *tick })
            }
            Some(_) => Ok(None),
            None => {
                let end = self.stats.confirmed;
                // One who has fallen silent may be playing on, until the others have settled it.
                let is_in_doubt = |it: &Partner<G>| {
                    it.is_player && it.is_gone && !it.is_settled && !it.has_stopped
                };
                let is_over = self.stop_at == Some(end.tick)
                    && is_through(end.tick)
                    && !self.partners.iter().any(is_in_doubt);
                Ok(is_over.then_some(end))
            }
        }
    }
}
