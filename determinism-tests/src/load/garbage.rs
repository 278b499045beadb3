//! Connections that break the protocol while the rooms play, and how the relay answers them.

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use retick::math::Rng;
use retick::{Game, Input};
use retick_connection::{CloseKind, CloseReason, Error, RoomRequest};
use retick_protocol::load::{Garbage, Timing};
use retick_transport::{CloseCode, Connector, Parker};

use super::crowd::Plan;
use super::light::{self, Light};

/// The least time from one of a sender's connections to its next.
const ATTEMPT_INTERVAL: Duration = Duration::from_millis(500);
/// A datagram may be lost, and may go unanswered by right. A message must be answered.
const DATAGRAM_PATIENCE: Duration = Duration::from_secs(1);
const MESSAGE_PATIENCE: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const PACKETS_PER_BURST: usize = 64;
const MAX_PACKET_BYTES: usize = 1400;
/// A relay words its answers as it likes, so only this many are told apart for each kind.
const MAX_ANSWERS_PER_KIND: usize = 8;
const IGNORED: &str = "ignored";

/// For each kind of garbage, how often each answer came.
#[derive(Default)]
pub(super) struct Answers(pub(super) BTreeMap<String, BTreeMap<String, u64>>);

impl Answers {
    fn add(&mut self, kind: String, answer: String, times: u64) {
        let answers = self.0.entry(kind).or_default();
        let fits = answers.len() < MAX_ANSWERS_PER_KIND || answers.contains_key(&answer);
        *answers.entry(if fits { answer } else { "other".to_owned() }).or_default() += times;
    }

    pub(super) fn merge(mut self, other: Self) -> Self {
        for (kind, answers) in other.0 {
            answers.into_iter().for_each(|(answer, times)| self.add(kind.clone(), answer, times));
        }
        self
    }
}

/// Has one connection at a time, to the relay of the plan and nowhere else.
pub(super) struct Sender<'a, G> {
    pub(super) plan: &'a Plan<G>,
    /// As the plan's, but it lets oversized messages out.
    pub(super) connector: &'a dyn Connector,
    /// Where the players found the relay.
    pub(super) relay: SocketAddr,
    pub(super) stop: &'a AtomicBool,
    pub(super) rng: Rng,
}

impl<G: Game> Sender<'_, G> {
    /// Goes through all kinds in turn, from the one at `first`, until it is stopped.
    pub(super) fn run(mut self, first: usize) -> Answers {
        let on_links = Garbage::ALL.into_iter().flat_map(|kind| [(kind, false), (kind, true)]);
        let turns = Vec::from_iter(on_links.map(Some).chain([None]));
        let mut answers = Answers::default();
        for &turn in turns.iter().cycle().skip(first % turns.len()) {
            let next = Instant::now() + ATTEMPT_INTERVAL;
            let (kind, answer) = match turn {
                Some((kind, false)) => (format!("{} before", kind.name()), self.before(kind)),
                Some((kind, true)) => (format!("{} after", kind.name()), self.after(kind)),
                None => ("random UDP packets".to_owned(), self.burst()),
            };
            let kind = if turn.is_some() { kind + " the handshake" } else { kind };
            // An attempt that was cut short says nothing of the relay.
            if self.is_stopped() {
                break;
            }
            answers.add(kind, answer.unwrap_or_else(|error| format!("not sent: {error}")), 1);
            std::thread::sleep(next.saturating_duration_since(Instant::now()));
        }
        answers
    }

    fn before(&mut self, kind: Garbage) -> Result<String, Error> {
        let (mut link, parker) = (self.connector.connect().wait()?, Parker::new());
        link.set_waker(parker.waker());
        light::send(&mut *link, kind.make::<G>(Timing::BeforeHandshake, &mut self.rng));
        let closed = self.wait(&parker, patience(kind), || {
            loop {
                match link.receive() {
                    Ok(Some(_)) => {}
                    Ok(None) => return None,
                    Err(closed) => return Some(light::reason_for(&closed)),
                }
            }
        });
        link.close(CloseCode(CloseKind::Left as u32), "");
        Ok(describe(closed))
    }

    /// As a spectator of one of the rooms, so that a relay which let it spread would lose a match.
    fn after(&mut self, kind: Garbage) -> Result<String, Error> {
        let room = self.rng.pick(&self.plan.rooms).expect("there is a room").clone();
        let (key, options) = self.plan.newcomer(RoomRequest::new(room).join_only())?;
        let (game, attempt) = (self.plan.game.clone(), self.connector.connect());
        let mut spectator = Light::new(game, attempt, key, options.spectate(true));
        let (origin, parker) = (Instant::now(), Parker::new());
        let poll = |spectator: &mut Light<G>| {
            spectator.poll(origin.elapsed(), &parker.waker(), |_| Input::neutral());
            spectator.failure()
        };
        let admitted = self.wait(&parker, MESSAGE_PATIENCE, || {
            poll(&mut spectator).map(Err).or_else(|| spectator.is_playing().then_some(Ok(())))
        });
        let (Some(()), Light::Linked { link, client }) = (admitted.transpose()?, &mut spectator)
        else {
            spectator.leave();
            return Ok("not sent: kept waiting for a place".to_owned());
        };
        light::send(&mut **link, kind.make(Timing::AfterHandshake(client), &mut self.rng));
        let failure = self.wait(&parker, patience(kind), || poll(&mut spectator));
        spectator.leave();
        match failure {
            Some(Error::Closed(reason)) => Ok(describe(Some(reason))),
            Some(error) => Err(error),
            None => Ok(describe(None)),
        }
    }

    fn burst(&mut self) -> Result<String, Error> {
        let [sent, answered] = self.send_packets().map_err(|why| Error::System(why.to_string()))?;
        Ok(match answered {
            0 => IGNORED,
            // QUIC answers some with its versions, or with a reset.
            _ if answered < sent => "answered with fewer bytes",
            _ => "answered with as many bytes or more",
        }
        .to_owned())
    }

    /// Returns the bytes sent, and those that came back.
    fn send_packets(&mut self) -> io::Result<[usize; 2]> {
        let local: IpAddr = match self.relay.ip() {
            IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(ip) if ip.is_loopback() => Ipv6Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((local, 0))?;
        socket.connect(self.relay)?;
        socket.set_read_timeout(Some(ATTEMPT_INTERVAL / 2))?;
        let (mut buffer, mut sent, mut answered) = ([0; MAX_PACKET_BYTES], 0, 0);
        for _ in 0..PACKETS_PER_BURST {
            let packet = &mut buffer[..=self.rng.below(MAX_PACKET_BYTES as u32) as usize];
            packet.fill_with(|| self.rng.next_u32() as u8);
            sent += socket.send(packet)?;
        }
        while answered < sent
            && let Ok(bytes @ 1..) = socket.recv(&mut buffer)
        {
            answered += bytes;
        }
        Ok([sent, answered])
    }

    fn wait<T>(
        &self,
        parker: &Parker,
        patience: Duration,
        mut found: impl FnMut() -> Option<T>,
    ) -> Option<T> {
        let deadline = Instant::now() + patience;
        loop {
            let found = found();
            if found.is_some() || self.is_stopped() || Instant::now() >= deadline {
                return found;
            }
            parker.park_timeout(POLL_INTERVAL);
        }
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

fn patience(kind: Garbage) -> Duration {
    match kind {
        Garbage::MalformedMessage | Garbage::OversizedMessage => MESSAGE_PATIENCE,
        Garbage::MalformedDatagram | Garbage::OversizedDatagram => DATAGRAM_PATIENCE,
    }
}

/// The detail after a colon varies with the random bytes.
fn describe(closed: Option<CloseReason>) -> String {
    let Some(reason) = closed else { return IGNORED.to_owned() };
    format!("closed: {}", reason.text().split(':').next().unwrap_or_default())
}
