//! Clients that are sent a view in place of everyone's inputs.

mod delivery;
mod healing;
mod lives;
mod prediction;
mod stream_only;
mod view_delays;

use retick::stream::{ViewContents, Viewer};

use super::games::{OPEN_RACE, SECRET_RACE, distance};
use super::*;
use crate::Mode;

fn open_race(seed: u64) -> Rig<Race> {
    Rig::new(OPEN_RACE, seed).unwrap()
}

/// A streamed player in the first seat, and a simulating one in the second.
fn mixed_pair<G: Game>(rig: &mut Rig<G>, room: &RoomRequest, link: Conditions) -> [ClientId; 2] {
    [player("viewer", room).stream(true), player("simulator", room)].map(|it| join(rig, it, link))
}

/// What the client should see of the relay's world as it is now.
fn expected_view<G: Game>(rig: &Rig<G>, id: ClientId) -> ViewContents {
    let viewer = Viewer::of(rig[id].predictor().seats().iter().copied());
    ViewContents::of(rig.room().unwrap().simulation(), viewer).unwrap()
}

/// Waits for the client's end, and demands that it stands at `tick` with that view and its CRC.
#[track_caller]
fn finish_with<G: Game>(rig: &mut Rig<G>, id: ClientId, tick: u64, expected: &ViewContents) {
    rig.run_until(PATIENCE, |rig| rig[id].predictor().status().is_over()).unwrap();
    let predictor = rig[id].predictor();
    let Status::Finished(checkpoint) = predictor.status() else {
        panic!("{id:?} did not finish: {:?}", predictor.status());
    };
    let simulation = predictor.simulation().unwrap();
    let view = simulation.streamed_view().unwrap();
    assert_eq!([checkpoint.tick, simulation.tick(), view.tick()], [Tick(tick); 3], "{id:?}");
    assert_eq!((checkpoint.crc, predictor.stats().mode), (view.checksum(), Mode::Stream), "{id:?}");
    assert_eq!(view.contents().difference(expected), None, "{id:?}");
}

/// The same for the end of the match.
#[track_caller]
fn finish_viewing_healed<G: Game>(rig: &mut Rig<G>, ids: &[ClientId], tick: u64) {
    run_to(rig, tick);
    for &id in ids {
        finish_with(rig, id, tick, &expected_view(rig, id));
    }
}

/// The same, with no desync on the way.
#[track_caller]
fn finish_viewing<G: Game>(rig: &mut Rig<G>, ids: &[ClientId], tick: u64) {
    finish_viewing_healed(rig, ids, tick);
    ids.iter().for_each(|&id| assert_eq!(stats(rig, id).desyncs, 0, "{id:?}"));
}

/// Each outcome that the client announced, with its round and tick.
fn outcomes<G: Game>(rig: &Rig<G>, id: ClientId) -> Vec<(u32, Tick, G::Outcome)> {
    let outcomes = rig[id].events().iter().filter_map(|event| match event {
        ClientEvent::RoundEnded { round, tick, outcome } => Some((*round, *tick, outcome.clone())),
        _ => None,
    });
    outcomes.collect()
}

fn peer<G: Game>(rig: &Rig<G>, name: &str) -> crate::PeerStats {
    rig.room().unwrap().peers().find(|peer| peer.name.as_str() == name).unwrap()
}

/// Kills the relay and starts it again. The clients come back once they have noticed.
fn restart<G: Game>(rig: &mut Rig<G>, ids: &[ClientId]) -> Option<Tick> {
    rig.kill_relay();
    let tick = rig.restart_relay().ok();
    rig.run_until(PATIENCE, |rig| ids.iter().all(|&id| rig[id].predictor().status().is_over()))
        .unwrap();
    for &id in ids {
        rig.reconnect(id);
        await_answer(rig, id);
    }
    tick
}
