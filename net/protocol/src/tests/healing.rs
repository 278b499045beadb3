//! Desyncs, planted by a build that has the right identity and a wrong system.

use super::*;

fn planted(seed: u64, rules: &Rules, link: Conditions) -> (Rig<Race>, ClientId, ClientId) {
    let (mut rig, room) = (race(seed), room(2, 600).config::<Race>(rules));
    let faulty =
        join_with(&mut rig, Race { build: Build::Faulty, ..RACE }, player("faulty", &room), link);
    let sound = join(&mut rig, player("sound", &room), link);
    (rig, faulty, sound)
}

fn fault_at(tick: u64) -> Rules {
    Rules { fault: (tick, tick), ..Rules::default() }
}

/// The client's desyncs, which the relay must have logged alike.
#[track_caller]
pub(super) fn desyncs(rig: &Rig<Race>, id: ClientId) -> Vec<crate::Desync> {
    let found = rig[id].events().iter().filter_map(|event| match event {
        ClientEvent::Desync(desync) => Some(*desync),
        _ => None,
    });
    let logged = rig.room_events().iter().filter_map(|event| match event {
        RoomEvent::Desync { desync, .. } => Some(*desync),
        _ => None,
    });
    assert_eq!(Vec::from_iter(found.clone()), Vec::from_iter(logged));
    found.collect()
}

/// Their ticks. Each must name the relay's CRC of the whole world.
#[track_caller]
fn desync_ticks(rig: &Rig<Race>, id: ClientId) -> Vec<u64> {
    let found = desyncs(rig, id);
    assert!(found.iter().all(|desync| Some(desync.relay_crc) == rig.relay_crc(desync.tick)));
    found.iter().map(|desync| desync.tick.0).collect()
}

#[test]
fn a_planted_desync_is_caught_at_its_very_tick_and_healed() {
    for seed in 0..20 {
        let tick = 1 + seed * 25;
        let (mut rig, faulty, sound) = planted(seed, &fault_at(tick), bad_link());
        rig.run_until(PATIENCE, |rig| stats(rig, faulty).desyncs == 1).unwrap();
        rig.run_until(ms(1000), |rig| stats(rig, faulty).snapshots == 2).unwrap();
        finish_healed(&mut rig, &[faulty], 600);
        finish(&mut rig, &[sound], 600);
        assert_eq!(desync_ticks(&rig, faulty), [tick]);
        assert_eq!(snapshots(&rig, faulty), [SnapshotCause::Joined, SnapshotCause::Healed]);
    }
}

#[test]
fn a_desync_of_one_tick_is_caught_even_if_that_crc_is_lost() {
    let (mut rig, faulty, _) =
        planted(1, &Rules { fault_is_fleeting: true, ..fault_at(300) }, link(100));
    let mut losses = 0;
    edit_downlink(&mut rig, faulty, move |datagram| {
        let is_lost = losses < 3 && datagram.ticks.crcs.iter().any(|&(tick, _)| tick == Tick(300));
        losses += u32::from(is_lost);
        !is_lost
    });
    finish_healed(&mut rig, &[faulty], 600);
    assert_eq!(desync_ticks(&rig, faulty), [300]);
}

#[test]
fn a_desync_at_or_near_the_last_tick_is_healed_before_finishing() {
    for tick in [595, 600] {
        let (mut rig, faulty, sound) = planted(2, &fault_at(tick), bad_link());
        finish_healed(&mut rig, &[faulty, sound], 600);
        assert_eq!(desync_ticks(&rig, faulty), [tick]);
    }
}

#[test]
fn a_client_that_stops_early_is_healed_no_further_than_its_stop() {
    let (mut rig, room) = (race(3), room(2, 600).config::<Race>(&fault_at(198)));
    let options = player("faulty", &room).stop_at(Tick(200));
    let faulty = join_with(&mut rig, Race { build: Build::Faulty, ..RACE }, options, link(200));
    join(&mut rig, player("sound", &room), link(0));
    finish_healed(&mut rig, &[faulty], 200);
    assert_eq!(desync_ticks(&rig, faulty), [198]);
}

#[test]
fn a_snapshot_that_datagrams_overtake_still_heals_once() {
    let (mut rig, faulty, _) = planted(4, &fault_at(100), link(60));
    let (mut held, mut datagrams) = (Vec::new(), 0);
    rig[faulty].set_tap(move |direction, transmit| match (direction, transmit) {
        (Direction::Down, message @ Transmit::Message(_)) => {
            held.push(message);
            datagrams = 0;
            Vec::new()
        }
        (direction, transmit) => {
            datagrams += u32::from(direction == Direction::Down);
            let is_due = direction == Direction::Down && datagrams == 150;
            held.extract_if(.., |_| is_due).chain([transmit]).collect()
        }
    });
    finish_healed(&mut rig, &[faulty], 600);
    assert_eq!(desync_ticks(&rig, faulty), [100]);
    assert_eq!(stats(&rig, faulty).checked_ticks, 600);
    assert_undisturbed(&rig, &[faulty]);
}
