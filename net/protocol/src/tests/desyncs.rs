//! What the tests of diagnosis, rationing and the roster share.

use retick::desync::Report;
use retick::ecs::State;

pub(super) use super::flock::{Flock, Pasture};
use super::*;
use crate::wire::{self, ClientMessage, Envelope, RelayMessage};

pub(super) const FOR_EVER: u64 = u64::MAX;

pub(super) fn pasture(seats: u8, last_tick: u64, fault: (u64, u64)) -> RoomRequest {
    room(seats, last_tick).config::<Flock>(&Pasture { sheep: 10, fault })
}

/// A sound relay and player, and a player of the build `game` in the first seat.
pub(super) fn flock(
    seed: u64,
    game: Flock,
    room: &RoomRequest,
    link: Conditions,
) -> (Rig<Flock>, ClientId, ClientId) {
    let mut rig = Rig::new(Flock::Sound, seed).unwrap();
    let suspect = join_with(&mut rig, game, player("suspect", room), link);
    let sound = join(&mut rig, player("sound", room), link);
    (rig, suspect, sound)
}

pub(super) fn client_reports<G: Game>(rig: &Rig<G>, id: ClientId) -> Vec<&Report> {
    let reports = rig[id].events().iter().filter_map(|event| match event {
        ClientEvent::Report(report) => Some(&**report),
        _ => None,
    });
    reports.collect()
}

pub(super) fn relay_reports<G: Game>(rig: &Rig<G>) -> Vec<(&str, &Report)> {
    let reports = rig.room_events().iter().filter_map(|event| match event {
        RoomEvent::Report { name, report, .. } => Some((name.as_str(), &**report)),
        _ => None,
    });
    reports.collect()
}

/// The client's only report and the relay's.
#[track_caller]
pub(super) fn both_reports(rig: &Rig<Flock>, id: ClientId) -> [&Report; 2] {
    match (&client_reports(rig, id)[..], &relay_reports(rig)[..]) {
        (&[client], &[("suspect", relay)]) => [client, relay],
        (client, relay) => panic!("{} on the client, {} on the relay", client.len(), relay.len()),
    }
}

/// Demands the whole diagnosis of [`Flock::Shorn`].
#[track_caller]
pub(super) fn assert_names_the_shearing(report: &Report, tick: u64) {
    assert_eq!((report.tick, report.system()), (Tick(tick), Some("Shear")), "{report}");
    let [finding] = &report.findings[..] else { panic!("{report}") };
    assert_eq!(finding.entity.map(|entity| entity.index()), Some(super::flock::VICTIM));
    assert_eq!((&*finding.component, &*finding.field), ("Sheep", "wool[2]"));
    let values = (finding.relay.as_deref(), finding.client.as_deref());
    assert_eq!(values, (Some("1000000"), Some("999999")));
    assert_eq!(report.note, "");
}

/// Replaces each tagged message that goes one way with what `edit` returns.
fn edit_messages<G: Game, M: State>(
    rig: &mut Rig<G>,
    id: ClientId,
    way: Direction,
    mut edit: impl FnMut(M) -> Vec<M> + 'static,
) {
    rig[id].set_tap(move |direction, transmit| {
        if let Transmit::Message(bytes) = &transmit
            && let Ok(Envelope::Tagged { tag, body }) = Envelope::open(bytes, usize::MAX)
            && direction == way
        {
            let edited = edit(wire::read(body).unwrap());
            return edited.iter().map(|sent| Transmit::Message(wire::tagged(tag, sent))).collect();
        }
        vec![transmit]
    });
}

pub(super) fn edit_client_messages<G: Game>(
    rig: &mut Rig<G>,
    id: ClientId,
    edit: impl FnMut(ClientMessage) -> Vec<ClientMessage> + 'static,
) {
    edit_messages(rig, id, Direction::Up, edit);
}

pub(super) fn edit_relay_messages<G: Game>(
    rig: &mut Rig<G>,
    id: ClientId,
    edit: impl FnMut(RelayMessage) -> Vec<RelayMessage> + 'static,
) {
    edit_messages(rig, id, Direction::Down, edit);
}
