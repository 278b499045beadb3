//! Entry points for a fuzzer, which would not get past signatures and tags by itself.

use std::sync::Arc;
use std::time::Duration;

use retick::ecs::{Reader, State};
use retick::math::Rng;
use retick::stream::{Replica, Streamer, Viewer};
use retick::{Game, Identity, Seat, Setup, Simulation, Tick, TickInputs};

use crate::key::Challenge;
use crate::limits::{DEFAULT_STREAM_BYTES_PER_SECOND, MAX_RELAY_MESSAGE_BYTES};
use crate::predictor::parts::Parts;
use crate::rig::{Conditions, Direction, Rig};
use crate::wire::{
    self, ClientDatagram, ClientMessage, Envelope, Format, Hello, InputRun, RelayDatagram,
    RelayMessage, SignedHello, Tag, Ticks, Turn, Welcome, Wishes,
};
use crate::{
    ClientOptions, ConnectionId, Handshake, HandshakeStep, Lobby, Name, PROTOCOL_VERSION,
    PlayerKey, Room, RoomOptions, RoomRequest, Roster, Status, Transmit,
};

const MATCH_TICKS: u64 = 40;
/// Long enough for the match at 60 Hz, with a few reconnections.
const CONVERSATION_TIME: Duration = Duration::from_secs(2);
const RECONNECT_INTERVAL: Duration = Duration::from_millis(100);

/// Gives `bytes` to every decoder of the protocol.
pub fn decoders<G: Game>(bytes: &[u8]) {
    let tag = bytes.first_chunk().map_or(0, |tag| Tag::from_le_bytes(*tag));
    let mut parts = Parts::default();
    for (seats, near) in [(1, Tick::ZERO), (4, Tick(70_000)), (64, Tick(1 << 62))] {
        let format = Format::of::<G>(seats);
        let _ = ClientDatagram::from_bytes(bytes, tag, format, near);
        if let Ok(Some(datagram)) = RelayDatagram::from_bytes(bytes, tag, format, near)
            && let Some(part) = datagram.view.and_then(|view| view.part)
        {
            parts.add(datagram.ticks.closed, part);
        }
        let _ = InputRun::list_from_bytes(bytes, format, near);
        let _ = Ticks::from_bytes(bytes, format, near);
    }
    let body = match Envelope::open(bytes, MAX_RELAY_MESSAGE_BYTES) {
        Ok(Envelope::Admission(body) | Envelope::Tagged { body, .. }) => body,
        _ => bytes,
    };
    let _ = (wire::read::<SignedHello>(body), wire::read::<Hello>(body));
    let _ = (wire::read::<Welcome>(body), wire::read::<ClientMessage>(body));
    match wire::read(body) {
        Ok(RelayMessage::Roster(update)) => drop(Roster::apply(&mut None, *update)),
        Ok(RelayMessage::Lobby(view)) => drop(Lobby::<G::Config, G::Loadout>::read(*view)),
        _ => {}
    }
}

/// What the first seat of a short bot match is streamed: its first update, and later ones that each
/// build on that alone.
///
/// # Panics
/// If the game cannot be set up or streamed.
pub fn real_updates<G: Game>(game: &Arc<G>) -> Vec<Vec<u8>> {
    let (seats, mut rng) = ((*game.seats().start()).max(1), Rng::new(0));
    let built = Simulation::builder(game.clone()).build(Setup::new(seats, 0, G::Config::default()));
    let mut simulation = built.expect("the game can be set up");
    let mut streamer = Streamer::new(&mut simulation).expect("the game can be streamed");
    let viewer = Viewer::of([Seat::default()]);
    let mut updates = vec![streamer.open(0, viewer, DEFAULT_STREAM_BYTES_PER_SECOND, &simulation)];
    for _ in 0..MATCH_TICKS {
        let inputs = Seat::all(seats).map(|seat| Some(simulation.bot_input(seat, &mut rng)));
        simulation.step(&TickInputs::new(inputs.collect()));
        streamer.observe(&mut simulation);
        updates.extend(streamer.update(0, usize::MAX).map(|update| update.bytes));
    }
    updates
}

/// Gives `bytes` to a replica as its first update, and as the one after `first`. Says whether
/// either was applied.
pub fn update<G: Game>(game: &Arc<G>, first: &[u8], bytes: &[u8]) -> bool {
    let open = |first| Replica::new(Simulation::builder(game.clone()), first).ok();
    let updated = || {
        let mut replica = open(first)?;
        replica.receive(bytes).ok()?;
        replica.apply_next().ok()?.map(|_| replica)
    };
    let Some(replica) = open(bytes).or_else(updated) else { return false };
    std::hint::black_box(replica.view().contents());
    true
}

/// Plays a short match between a room and a client, and lets `script` forge, alter and drop what
/// they send, at every stage from the greeting to an open inquiry. No script may make it panic.
///
/// Each packet takes one byte of the script, whose low four bits choose its fate: 0 to 7 pass, and
/// 15 makes the client see a desync. Some fates take more bytes. A script of odd length gets a lobby.
/// One that [`streams`] gets a streamed client, so it needs a game with rules for that.
///
/// # Panics
/// If the game cannot be set up.
pub fn conversation<G: Game>(game: &Arc<G>, script: &[u8]) {
    create_room_as_wished(game, script);
    let seats = (*game.seats().start()).max(1);
    let room = RoomRequest::default().seats(seats).bots(seats - 1).last_tick(Tick(MATCH_TICKS));
    let has_lobby = script.len() % 2 == 1;
    let room = room.lobby(has_lobby).stand_in_bots(has_lobby);
    let options = ClientOptions::new(Name::default_room()).room(room).roster("fuzz");
    let options = options.stream(streams(script));
    let mut rig = Rig::sharing(game.clone(), 0).expect("the game can be set up");
    let id = rig.add(options, Conditions::default().rtt_ms(20));
    let predictor = rig[id].predictor_mut();
    let _ = predictor.set_loadout(&G::Loadout::default());
    let _ = predictor.set_config(&G::Config::default());
    predictor.set_ready(true);
    let mut meddler =
        Meddler { script: script.to_vec(), read: 0, tag: 0, format: Format::of::<G>(seats) };
    rig[id].set_tap(move |direction, transmit| meddler.meddle(direction, transmit));
    while rig.now() < CONVERSATION_TIME {
        rig.run_for(RECONNECT_INTERVAL);
        match rig[id].predictor().status() {
            Status::Finished(_) => break,
            Status::Closed(_) => rig.reconnect(id),
            _ => {}
        }
    }
}

/// Whether the client of this script's [`conversation`] asks for a stream.
pub fn streams(script: &[u8]) -> bool {
    script.len() % 4 >= 2
}

/// Signs a hello whose wishes are the start of `script`.
fn create_room_as_wished<G: Game>(game: &Arc<G>, script: &[u8]) -> Option<()> {
    let wishes = Wishes::decode(&mut Reader::new(script)).ok()?;
    let (identity, now) = (Identity::of(game).ok()?, Duration::ZERO);
    let (name, room) = ("fuzz".to_owned(), "fuzz".to_owned());
    let spectates = script.len() % 2 == 1;
    let hello = Hello {
        identity: identity.to_bytes(),
        name,
        room,
        spectates,
        access: Default::default(),
        wishes,
    }
    .to_bytes();
    let key = PlayerKey::from_secret([0; 32]);
    let signature = key.sign(&Challenge { fingerprint: [0; 32], nonce: [0; 32] }, &hello);
    let signed = SignedHello { key: key.public().to_bytes(), signature, hello };

    let mut handshake = Handshake::new(now, Arc::new(identity), [0; 32], [0; 32]);
    handshake.handle_message(&wire::greeting(PROTOCOL_VERSION, &[])).ok()?;
    let HandshakeStep::Done(applicant) =
        handshake.handle_message(&wire::admission(&signed)).ok()?
    else {
        return None;
    };
    let mut room = Room::new(game.clone(), &applicant, RoomOptions::new([0; 16])).ok()?;
    room.join(now, ConnectionId(0), applicant).ok()?;
    (0..8).for_each(|second| room.poll(Duration::from_secs(second)));
    Some(())
}

struct Meddler {
    script: Vec<u8>,
    read: usize,
    /// That of the latest datagram.
    tag: Tag,
    format: Format,
}

impl Meddler {
    /// Zeros follow the script's end.
    fn byte(&mut self) -> u8 {
        self.read += 1;
        self.script.get(self.read - 1).copied().unwrap_or(0)
    }

    fn bytes(&mut self) -> Vec<u8> {
        (0..self.byte()).map(|_| self.byte()).collect()
    }

    fn meddle(&mut self, direction: Direction, mut transmit: Transmit) -> Vec<Transmit> {
        let (bytes, is_datagram) = match &mut transmit {
            Transmit::Datagram(bytes) => (bytes, true),
            Transmit::Message(bytes) => (bytes, false),
            Transmit::Close(_) => return vec![transmit],
        };
        if is_datagram {
            self.tag = Tag::from_le_bytes([bytes[0], bytes[1]]);
        } else if direction == Direction::Up {
            vouch_for_claim(bytes);
        }
        match self.byte() % 16 {
            8 => return Vec::new(),
            9 => return vec![transmit.clone(), transmit],
            fate @ (10 | 11) => {
                let at = usize::from(u16::from_le_bytes([self.byte(), self.byte()])) % bytes.len();
                if fate == 10 { bytes[at] ^= self.byte() } else { bytes.truncate(at) }
            }
            12 => {
                let forged = [wire::tagged(self.tag, &()), self.bytes()].concat();
                return vec![Transmit::Message(forged), transmit];
            }
            13 => {
                let forged = [self.tag.to_le_bytes().to_vec(), self.bytes()].concat();
                return vec![Transmit::Datagram(forged), transmit];
            }
            14 => {
                let (number, turn) = (1, Turn::Say(self.bytes()));
                let forged = match direction {
                    Direction::Up => {
                        wire::tagged(self.tag, &ClientMessage::Inquiry { number, turn })
                    }
                    Direction::Down => {
                        wire::tagged(self.tag, &RelayMessage::Inquiry { number, turn })
                    }
                };
                return vec![Transmit::Message(forged), transmit];
            }
            15 if is_datagram && direction == Direction::Down => self.spoil_crcs(bytes),
            _ => {}
        }
        vec![transmit]
    }

    fn spoil_crcs(&self, bytes: &mut Vec<u8>) {
        if let Ok(Some(mut datagram)) =
            RelayDatagram::from_bytes(bytes, self.tag, self.format, Tick::ZERO)
        {
            datagram.ticks.crcs.iter_mut().for_each(|(_, crc)| *crc ^= 1);
            // An update begins with one flag and the CRC.
            let part = datagram.view.as_mut().and_then(|view| view.part.as_mut());
            if let Some(byte) = part.and_then(|part| part.bytes.get_mut(1)) {
                *byte ^= 1;
            }
            *bytes = datagram.to_bytes(self.tag, self.format);
        }
    }
}

/// The relay would not look into a mismatch at which the CRCs agree.
fn vouch_for_claim(message: &mut Vec<u8>) {
    if let Ok(Envelope::Tagged { tag, body }) = Envelope::open(message, usize::MAX)
        && let Ok(ClientMessage::SnapshotRequest { mismatch: Some(mut claim), not_after }) =
            wire::read(body)
    {
        claim.crc ^= 1;
        let request = ClientMessage::SnapshotRequest { mismatch: Some(claim), not_after };
        *message = wire::tagged(tag, &request);
    }
}
