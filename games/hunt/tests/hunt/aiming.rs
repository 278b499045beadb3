//! Lag compensation, from the drawn picture to the relay's hit test.

use std::time::Duration;

use retick::Simulation;
use retick::prelude::*;
use retick_hunt::{Controls, Health, Hunt, Hunter, Position};

use crate::field::{ADA, BOB, meadow, of, place};
use crate::online::{Online, SECOND, room_options};

/// Where Ada's screen has Bob, halfway from `tick` to the next.
fn drawn(replica: &Simulation<Hunt>, tick: Tick) -> Vec2 {
    let (world, view) = (replica.world(), replica.streamed_view().unwrap());
    let bob = Hunter::of(world, BOB).unwrap();
    let (from, to) = view.span(bob, tick.next()).unwrap();
    let at = |tick| world.at(tick).unwrap().get::<Position>(bob).unwrap().0;
    let halves = |later: Tick| 2 * later.saturating_since(from) as i32;
    at(from).lerp(at(to), Fixed::ratio(halves(tick) + 1, halves(to)))
}

#[derive(Debug, PartialEq)]
struct Shot {
    hit: bool,
    was_clamped: bool,
}

/// Bob runs past Ada, who draws him `behind` ticks behind her newest update. She aims where he was
/// `aims_back` ticks before her shot or, without that, where she draws him.
fn shoot(cap_ms: u64, behind: u64, aims_back: Option<u64>) -> Shot {
    let options = room_options().max_view_delay(Duration::from_millis(cap_ms));
    let mut online = Online::new(meadow(), options);
    let (ada, bob) = (online.ada, online.bob);
    online.walk_to(ada, Vec2::ZERO);
    online.walk_to(bob, Vec2::from_ints(12, -5));
    online.rig[bob].set_inputs(|_, _| Controls::default().walking(Vec2::Y));
    online.rig.run_for(SECOND);

    let replica = online.replica(ada);
    let moment = replica.streamed_view().unwrap().tick() - behind;
    let mark = drawn(replica, aims_back.map_or(moment, |back| replica.tick().next() - back));
    let shot = Controls::default().aiming(mark - place(replica.world(), ADA).unwrap());
    online.rig[ada].predictor_mut().set_drawn(moment, 0.5);
    let clamped = |online: &Online| online.rig.room().unwrap().stats().clamped_view_delays;
    let (before, tick) = (clamped(&online), online.press(shot.with_rifle(true)));
    let has_closed = |rig: &retick_protocol::rig::Rig<Hunt>| rig.relay_crc(tick).is_some();
    online.rig.run_until(SECOND, has_closed).unwrap();
    assert!(!online.relay().events(tick).is_empty(), "the rifle was not fired");
    let hit = of::<Health>(online.relay().world(), BOB) != Some(&Health::FULL);
    Shot { hit, was_clamped: clamped(&online) > before }
}

#[test]
fn a_shot_at_the_drawn_target_hits_with_compensation_and_misses_without() {
    assert_eq!(shoot(400, 3, None), Shot { hit: true, was_clamped: false });
    assert_eq!(shoot(0, 3, None), Shot { hit: false, was_clamped: true });
}

#[test]
fn a_claim_past_the_cap_counts_as_the_cap() {
    assert_eq!(shoot(520, 15, None), Shot { hit: true, was_clamped: false });
    assert_eq!(shoot(250, 15, None), Shot { hit: false, was_clamped: true });
    assert_eq!(shoot(250, 15, Some(15)), Shot { hit: true, was_clamped: true });
}
