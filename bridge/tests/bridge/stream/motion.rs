//! Each entity is drawn on the clock that suits it.

use std::time::Duration;

use retick::Tick;
use retick_bridge::{Corrections, Mode};

use super::outpost::{AMPLE_BYTES_PER_SECOND, FRAMES_PER_TICK, LEAD_TICKS, Outpost};
use super::scouts::DRONE_SPEED;
use crate::motion::{assert_near, assert_steps_within};

const SPEED: f32 = DRONE_SPEED as f32;
/// A drone's way in one frame.
const STEP: f32 = SPEED / FRAMES_PER_TICK as f32;

#[test]
fn the_own_scout_is_drawn_at_the_head_and_others_in_the_past_each_with_its_timeline() {
    let mut outpost = Outpost::streamed(1, 0);
    let (own, drone) = (outpost.scout(0), outpost.seen_drones()[0]);
    let start = outpost.timeline().tick;
    outpost.link().orders[0].speed = 3;
    outpost.run(1);
    outpost.film(20, |it| {
        let (whole, past) = (it.timeline(), it.timeline_of(drone));
        assert_eq!((whole.mode, it.timeline_of(own)), (Mode::Stream, whole));
        assert_near(it.seen_at(own).unwrap(), 3.0 * whole.ticks_since(start));
        assert_near(it.seen_at(drone).unwrap(), SPEED * past.ticks_since(Tick::ZERO));
        assert!((-4.0..0.0).contains(&past.ticks_since(whole.confirmed)), "{past:?}");
    });
}

#[test]
fn the_driver_is_told_the_moment_that_the_last_frame_drew() {
    let mut outpost = Outpost::streamed(1, 0);
    let drone = outpost.seen_drones()[0];
    let mut last = outpost.seen_at(drone).unwrap();
    outpost.film(5, |it| {
        let (tick, fraction) = it.link().drawn.unwrap();
        assert_near(SPEED * (tick.0 as f32 + fraction), last);
        last = it.seen_at(drone).unwrap();
    });
}

#[test]
fn a_wrong_prediction_is_blended_away() {
    let mut outpost = Outpost::streamed(0, 0);
    let own = outpost.scout(0);
    outpost.link().unsent[0].leap = 12;
    let path = outpost.path(own, 10);
    assert_steps_within(&path, 0.0, 2.0);
    assert_near(*path.last().unwrap(), 12.0);
    assert_eq!(outpost.world().resource::<Corrections>().count(), 1);
}

#[test]
fn motion_is_even_though_most_updates_are_lost() {
    let mut outpost = Outpost::streamed(1, 0);
    let drone = outpost.seen_drones()[0];
    outpost.link().loses = |tick| !matches!(tick % 9, 0 | 4 | 5);
    outpost.run(90);
    assert_steps_within(&outpost.path(drone, 90), 0.9 * STEP, 1.1 * STEP);
}

#[test]
fn motion_is_even_under_a_tight_budget_and_the_app_can_ask_what_has_arrived() {
    let mut outpost = Outpost::simulating(40, 0);
    // A straight line could be guessed, so the view must do without guessing.
    outpost.settings().max_extrapolation = Duration::ZERO;
    outpost.link().open(1_500);
    outpost.run(150);
    let drones = outpost.seen_drones();
    assert_eq!(drones.len(), 40);
    let mut most_owed = 0;
    let film = outpost.film(45, |it| {
        let whole = it.timeline();
        let oldest = drones.iter().map(|drone| it.timeline_of(*drone).confirmed).min().unwrap();
        assert!((whole.complete..=whole.confirmed).contains(&oldest));
        most_owed = most_owed.max(whole.confirmed.saturating_since(oldest));
        drones.iter().map(|drone| it.seen_at(*drone).unwrap()).collect::<Vec<_>>()
    });
    assert!(most_owed >= 2, "the budget is not tight");
    for drone in 0..drones.len() {
        let path: Vec<_> = film.iter().map(|places| places[drone]).collect();
        assert_steps_within(&path, 0.9 * STEP, 1.1 * STEP);
    }
}

#[test]
fn a_leap_within_lost_updates_is_not_drawn_as_a_glide() {
    let mut outpost = Outpost::streamed(0, 0);
    let other = outpost.scout(1);
    outpost.link().loses = |tick| tick % 3 != 0;
    outpost.run(60);
    outpost.link().orders[1].leap = 500;
    let mut path = outpost.path(other, 20);
    path.dedup();
    assert_eq!(path, [0.0, 500.0]);
}

#[test]
fn others_appear_and_disappear_on_the_clock_of_the_view() {
    let mut outpost = Outpost::streamed(0, 0);
    let (other, born) = (outpost.scout(1), outpost.link().relay.tick().next());
    outpost.link().orders[1].launch = Some(true);
    let check = |it: &mut Outpost| {
        let is_alive = (born..born + 10).contains(&it.timeline_of(other).tick);
        assert_eq!(it.seen_drones().len(), usize::from(is_alive));
    };
    outpost.film(10, check);
    let drone = outpost.seen_drones()[0];
    outpost.link().orders[1].shoot_down = true;
    outpost.film(20, check);
    assert!(outpost.world().get_entity(drone).is_err());
    assert!(outpost.log().changes.is_empty(), "a spawn and a despawn are no changes of view");
}

#[test]
fn a_change_of_owner_changes_the_clock_and_nothing_runs_backwards() {
    let mut outpost = Outpost::streamed(1, 0);
    let drone = outpost.seen_drones()[0];
    outpost.link().orders[0].seize = Some(true);
    assert_steps_within(&outpost.path(drone, 40), 0.9 * STEP, 1.6 * STEP);
    assert_eq!(outpost.timeline_of(drone), outpost.timeline());

    outpost.link().orders[1].seize = Some(true);
    assert_steps_within(&outpost.path(drone, 40), 0.0, 1.1 * STEP);
    assert!(outpost.timeline_of(drone).tick + LEAD_TICKS as u64 <= outpost.timeline().tick);
    assert_steps_within(&outpost.path(drone, 5), 0.9 * STEP, 1.1 * STEP);
}

#[test]
fn a_move_to_streaming_and_a_reopened_view_keep_the_entities_and_their_motion() {
    let mut outpost = Outpost::simulating(1, 0);
    outpost.link().orders[0].speed = DRONE_SPEED;
    outpost.run(60);
    assert_eq!((outpost.timeline().mode, outpost.link().drawn), (Mode::Lockstep, None));
    let (own, drone) = (outpost.scout(0), outpost.seen_drones()[0]);
    for _ in 0..2 {
        let places = |it: &mut Outpost| [own, drone].map(|entity| it.seen_at(entity).unwrap());
        let mut film = outpost.film(1, places);
        outpost.link().open(AMPLE_BYTES_PER_SECOND);
        film.extend(outpost.film(60, places));
        let [own_path, path] = [0, 1].map(|at| film.iter().map(|it| it[at]).collect::<Vec<_>>());
        assert_steps_within(&own_path, STEP, STEP);
        assert_steps_within(&path, 0.0, 3.0 * STEP);
        assert_steps_within(&path[path.len() - 20..], 0.9 * STEP, 1.1 * STEP);
        assert_eq!(outpost.timeline().mode, Mode::Stream);
        assert!(outpost.timeline_of(drone).tick <= outpost.timeline().confirmed);
    }
}

#[test]
fn still_things_in_view_cost_a_frame_nothing() {
    let [few, many] = [0, 100].map(|still| {
        let mut outpost = Outpost::streamed(2, still);
        outpost.take_reads();
        outpost.run(10);
        outpost.take_reads()
    });
    assert!(few > 0);
    assert_eq!(few, many);
}
