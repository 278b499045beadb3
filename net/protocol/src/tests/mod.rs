//! Whole matches in virtual time. They are inside the crate so that some can read and alter packets.

mod abuse;
mod admission;
mod bad_input;
mod bots;
mod delay;
mod delivery;
mod desyncs;
mod diagnosis;
mod figures;
mod flock;
mod games;
mod healing;
mod host;
mod joust;
mod limits;
mod lobby;
mod local_players;
mod matches;
mod prediction;
mod recording;
mod restarts;
mod resuming;
mod returns;
mod roster;
pub(crate) mod samples;
mod seats;
mod secrecy;
mod streaming;
mod timing;

use std::sync::Arc;
use std::time::Duration;

use retick::math::Rng;
use retick::{Game, Seat, Simulation, Tick};

use self::games::{Build, Pad, RACE, Race, Rules};
use crate::rig::{ClientId, Conditions, Direction, Rig};
use crate::wire::{ClientDatagram, Format, RelayDatagram, Tag};
use crate::{
    ClientEvent, ClientOptions, ClientStats, CloseKind, CloseReason, InputDelay, Name, Predictor,
    RoomEvent, RoomOptions, RoomRequest, SnapshotCause, Status, Transmit,
};

/// Longer than any match here.
const PATIENCE: Duration = Duration::from_secs(600);

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

fn link(rtt_ms: u64) -> Conditions {
    Conditions::default().rtt_ms(rtt_ms)
}

fn bad_link() -> Conditions {
    link(150).jitter_ms(20).loss_percent(5.0)
}

fn cut_link() -> Conditions {
    link(40).loss_percent(100.0)
}

fn race(seed: u64) -> Rig<Race> {
    Rig::new(RACE, seed).unwrap()
}

fn room(seats: u8, last_tick: u64) -> RoomRequest {
    RoomRequest::default().seats(seats).last_tick(Tick(last_tick))
}

fn player(name: &str, room: &RoomRequest) -> ClientOptions {
    ClientOptions::new(Name::new(name).unwrap()).room(room.clone())
}

/// Adds a client and waits for the room's answer, so that seats go in the order of the calls.
fn join<G: Game>(rig: &mut Rig<G>, options: ClientOptions, link: Conditions) -> ClientId {
    let id = rig.add(options, link);
    await_answer(rig, id)
}

fn join_with<G: Game>(
    rig: &mut Rig<G>,
    game: G,
    options: ClientOptions,
    link: Conditions,
) -> ClientId {
    let key = Rig::<G>::key_of(options.name());
    let id = rig.add_predictor(Predictor::new(Arc::new(game), key, options).unwrap(), link);
    await_answer(rig, id)
}

fn await_answer<G: Game>(rig: &mut Rig<G>, id: ClientId) -> ClientId {
    rig.run_until(PATIENCE, |rig| *rig[id].predictor().status() != Status::Connecting).unwrap();
    id
}

/// Fills a new room with players whose inputs change on every tick.
fn fill<const N: usize>(rig: &mut Rig<Race>, last_tick: u64, link: Conditions) -> [ClientId; N] {
    let room = room(N as u8, last_tick);
    std::array::from_fn(|index| join(rig, player(&format!("p{index}"), &room), link))
}

/// Like a person: the stick moves about six times a second, and fire is pressed twice.
fn casual(seed: u64) -> impl FnMut(&Simulation<Race>, Seat) -> Pad {
    let (mut rng, mut pad) = (Rng::new(seed), Pad::default());
    move |_, _| {
        if rng.below(10) == 0 {
            (pad.x, pad.y) = (rng.range(-100..100) as i8, rng.range(-100..100) as i8);
        }
        Pad { fire: rng.below(30) == 0, ..pad }
    }
}

fn idle(_: &Simulation<Race>, _: Seat) -> Pad {
    Pad::default()
}

fn closed<G: Game>(rig: &Rig<G>) -> u64 {
    rig.room().map_or(0, |room| room.simulation().tick().0)
}

fn head<G: Game>(rig: &Rig<G>, id: ClientId) -> u64 {
    rig[id].predictor().simulation().map_or(0, |simulation| simulation.tick().0)
}

fn stats<G: Game>(rig: &Rig<G>, id: ClientId) -> ClientStats {
    rig[id].predictor().stats()
}

#[track_caller]
fn run_to<G: Game>(rig: &mut Rig<G>, tick: u64) {
    rig.run_until(PATIENCE, |rig| closed(rig) >= tick).unwrap();
}

/// Runs to `tick`, and returns what `seat` did in each tick that the relay closed on the way.
fn watch_seat(rig: &mut Rig<Race>, seat: usize, tick: u64) -> Vec<Option<Pad>> {
    let ticks = closed(rig) + 1..=tick;
    ticks
        .map(|tick| {
            run_to(rig, tick);
            rig.room().unwrap().simulation().inputs().seats()[seat]
        })
        .collect()
}

/// Runs to the end, and demands that each client stands at `tick` with the relay's CRC.
#[track_caller]
fn finish_healed<G: Game>(rig: &mut Rig<G>, ids: &[ClientId], tick: u64) {
    let is_over = |rig: &Rig<G>| ids.iter().all(|&id| rig[id].predictor().status().is_over());
    rig.run_until(PATIENCE, is_over).unwrap();
    for &id in ids {
        let predictor = rig[id].predictor();
        let Status::Finished(checkpoint) = predictor.status() else {
            panic!("{id:?} did not finish: {:?}", predictor.status());
        };
        let simulation = predictor.simulation().unwrap();
        assert_eq!((checkpoint.tick, simulation.tick()), (Tick(tick), Tick(tick)), "{id:?}");
        assert_eq!(Some(simulation.checksum()), rig.relay_crc(Tick(tick)), "{id:?}");
        assert_eq!(checkpoint.crc, simulation.checksum(), "{id:?}");
    }
}

/// The same, with every tick since each client's first checked and no help from a snapshot.
#[track_caller]
fn finish<G: Game>(rig: &mut Rig<G>, ids: &[ClientId], tick: u64) {
    finish_healed(rig, ids, tick);
    for &id in ids {
        let stats = stats(rig, id);
        let expected = (0, 1, tick - stats.first_tick.0);
        assert_eq!((stats.desyncs, stats.snapshots, stats.checked_ticks), expected, "{id:?}");
    }
}

#[track_caller]
fn assert_undisturbed<G: Game>(rig: &Rig<G>, ids: &[ClientId]) {
    for &id in ids {
        let stats = stats(rig, id);
        assert_eq!((stats.late_inputs, stats.stalled_ticks), (0, 0), "{id:?}");
    }
}

/// Waits for the client to be closed, and demands the kind and a part of the text.
#[track_caller]
fn assert_closed<G: Game>(rig: &mut Rig<G>, id: ClientId, kind: CloseKind, part: &str) {
    rig.run_until(PATIENCE, |rig| rig[id].predictor().status().is_over()).unwrap();
    let status = rig[id].predictor().status();
    let is_right = |reason: &CloseReason| reason.kind() == kind && reason.text().contains(part);
    assert!(matches!(status, Status::Closed(reason) if is_right(reason)), "{status:?}");
}

fn snapshots<G: Game>(rig: &Rig<G>, id: ClientId) -> Vec<SnapshotCause> {
    let causes = rig[id].events().iter().filter_map(|event| match event {
        ClientEvent::SnapshotLoaded { cause, .. } => Some(*cause),
        _ => None,
    });
    causes.collect()
}

/// Each departure's name and kind, as the relay would log them.
fn departures<G: Game>(rig: &Rig<G>) -> Vec<(&str, CloseKind)> {
    let departures = rig.room_events().iter().filter_map(|event| match event {
        RoomEvent::Disconnected { peer, reason } => Some((peer.name.as_str(), reason.kind())),
        _ => None,
    });
    departures.collect()
}

fn tag_of(datagram: &[u8]) -> Tag {
    Tag::from_le_bytes([datagram[0], datagram[1]])
}

/// Lets `edit` alter each datagram from the client, and drops those for which it says no.
fn edit_uplink(
    rig: &mut Rig<Race>,
    id: ClientId,
    mut edit: impl FnMut(&mut ClientDatagram) -> bool + 'static,
) {
    let (format, near) =
        (Format::of::<Race>(rig.room().unwrap().simulation().seats()), closed(rig));
    rig[id].set_tap(move |direction, transmit| match (direction, transmit) {
        (Direction::Up, Transmit::Datagram(bytes)) => {
            let tag = tag_of(&bytes);
            let mut datagram =
                ClientDatagram::from_bytes(&bytes, tag, format, Tick(near)).unwrap().unwrap();
            Vec::from_iter(
                edit(&mut datagram).then(|| Transmit::Datagram(datagram.to_bytes(tag, format))),
            )
        }
        (_, transmit) => vec![transmit],
    });
}

/// The same for the relay's datagrams.
fn edit_downlink(
    rig: &mut Rig<Race>,
    id: ClientId,
    mut edit: impl FnMut(&mut RelayDatagram) -> bool + 'static,
) {
    let (format, near) =
        (Format::of::<Race>(rig.room().unwrap().simulation().seats()), closed(rig));
    rig[id].set_tap(move |direction, transmit| match (direction, transmit) {
        (Direction::Down, Transmit::Datagram(bytes)) => {
            let tag = tag_of(&bytes);
            let mut datagram =
                RelayDatagram::from_bytes(&bytes, tag, format, Tick(near)).unwrap().unwrap();
            Vec::from_iter(
                edit(&mut datagram).then(|| Transmit::Datagram(datagram.to_bytes(tag, format))),
            )
        }
        (_, transmit) => vec![transmit],
    });
}
