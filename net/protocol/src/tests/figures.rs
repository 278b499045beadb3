//! What a client can show of the relay.

use std::cell::Cell;

use super::*;

thread_local! {
    static STOPWATCH: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    static TICK_COST: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

#[test]
fn the_relays_tick_time_follows_its_stopwatch_and_is_kept_from_delayed_spectators() {
    let (mut rig, room) = (race(1), room(1, 600).spectator_delay(ms(500)));
    let stopwatch = || STOPWATCH.replace(STOPWATCH.get() + TICK_COST.get());
    rig.set_room_options(RoomOptions::new([1; 16]).stopwatch(stopwatch));
    let ada = join(&mut rig, player("ada", &room), link(40));
    let fan = join(&mut rig, player("fan", &room).spectate(true), link(40));
    run_to(&mut rig, 130);
    assert_eq!(stats(&rig, ada).relay_tick_time, None, "the stopwatch has not moved");
    for (cost, tick) in [(ms(3), 260), (Duration::from_micros(7), 390)] {
        TICK_COST.set(cost);
        run_to(&mut rig, tick);
        assert_eq!([ada, fan].map(|id| stats(&rig, id).relay_tick_time), [Some(cost), None]);
    }
}

#[test]
fn only_a_tick_that_was_compared_and_matched_is_agreed() {
    let rules = Rules { fault: (100, u64::MAX), ..Rules::default() };
    let (mut rig, room) = (race(2), room(1, 600).config::<Race>(&rules));
    let faulty = Race { build: Build::Faulty, ..RACE };
    let id = join_with(&mut rig, faulty, player("ada", &room), link(40));
    assert_eq!(stats(&rig, id).agreed, None, "the first tick was loaded");
    run_to(&mut rig, 200);
    let ClientStats { agreed, last_tick, snapshots, .. } = stats(&rig, id);
    let agreed = agreed.unwrap();
    assert_eq!((agreed.tick, Some(agreed.crc)), (Tick(99), rig.relay_crc(Tick(99))));
    assert!(last_tick > Tick(150) && snapshots > 1);
}
