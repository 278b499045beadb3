use std::time::Duration;

use bevy::prelude::*;
use retick::math::Rng;
use retick_bridge::{ConfirmedView, MirrorApp, Sim, SimEntity};

use super::pucks::{SHOT_LIFE_TICKS, Shot};
use super::rink::{Rink, posed};
use super::{assert_near, assert_steps_within};

fn choose(rink: &mut Rink, confirmed: bool) {
    let puck = rink.puck(0);
    let mut puck = rink.world_mut().entity_mut(puck);
    if confirmed {
        puck.insert(ConfirmedView);
    } else {
        puck.remove::<ConfirmedView>();
    }
}

/// The puck moves by 1 in each frame, and its view has settled.
fn watching() -> Rink {
    let mut rink = Rink::new(4);
    choose(&mut rink, true);
    rink.run(480);
    rink
}

fn confirmed_x(rink: &mut Rink) -> f32 {
    4.0 * rink.script().confirmed.0 as f32
}

fn watching_shots() -> Rink {
    let mut rink = watching();
    rink.add_systems(Update, |shots: Query<Entity, Added<Sim<Shot>>>, mut commands: Commands| {
        shots.iter().for_each(|shot| _ = commands.entity(shot).insert(ConfirmedView));
    });
    rink
}

#[test]
fn the_view_runs_evenly_a_little_behind_the_confirmed_tick() {
    let mut rink = watching();
    assert_steps_within(&rink.run(200), 0.99, 1.01);
    let behind_ticks = (confirmed_x(&mut rink) - rink.x()) / 4.0;
    assert!((1.0..3.0).contains(&behind_ticks), "{behind_ticks}");
}

#[test]
fn a_misprediction_never_shows_in_the_view() {
    let mut rink = watching();
    let mut places = Vec::new();
    for _ in 0..10 {
        rink.sticks[0].push = 30;
        places.extend(rink.run(12));
        rink.correct(2, 0, |stick| stick.push = 0);
    }
    assert_steps_within(&places, 0.99, 1.01);
}

#[test]
fn switching_either_way_at_any_time_makes_no_jump() {
    let mut rink = Rink::new(4);
    rink.run(480);
    let mut places = vec![rink.x()];
    for (confirmed, frames) in [(true, 10), (false, 3), (true, 120), (false, 20), (true, 5)] {
        choose(&mut rink, confirmed);
        places.extend(rink.run(frames));
    }
    assert!(rink.offset() > 10.0);
    choose(&mut rink, false);
    places.extend(rink.run(80));
    assert_steps_within(&places, 0.5, 1.5);
    assert_eq!(rink.offset(), 0.0);
}

#[test]
fn the_view_stays_steady_when_ticks_arrive_unevenly_and_in_bursts() {
    let (mut rink, mut rng) = (watching(), Rng::new(5));
    let mut places = Vec::new();
    for burst in 0..150 {
        rink.lag_ticks = Some(4 + u64::from(rng.below(3)));
        places.extend(rink.run(1));
        rink.lag_ticks = None;
        places.extend(rink.run(rng.below(24) as usize));
        if burst < 40 {
            places.clear();
        }
    }
    assert_steps_within(&places, 0.8, 1.2);
}

#[test]
fn under_loss_the_view_extrapolates_briefly_then_holds_and_recovers() {
    let mut rink = watching();
    let lag = rink.offset();
    rink.lag_ticks = None;
    let mut places = rink.run(90);
    assert_near(rink.x(), confirmed_x(&mut rink) + 3.0 * 4.0);
    assert_eq!(rink.written(), 0);

    rink.lag_ticks = Some(6);
    places.extend(rink.run(1200));
    assert_steps_within(&places, 0.0, 1.5);
    assert!((rink.offset() - lag).abs() < 0.5, "{} against {lag}", rink.offset());
}

#[test]
fn a_wrong_extrapolation_is_blended_away() {
    let mut rink = watching();
    rink.lag_ticks = None;
    rink.correct(5, 0, |stick| stick.speed = 0);
    (0..5).for_each(|ago| rink.correct(ago, 0, |stick| stick.speed = 0));
    rink.sticks[0].speed = 0;
    let rest = confirmed_x(&mut rink);
    let mut places = rink.run(60);
    assert!(rink.x() > rest + 10.0);

    rink.lag_ticks = Some(6);
    places.extend(rink.run(40));
    assert_steps_within(&places, -1.5, 1.01);
    assert_eq!((rink.x(), rink.corrections().count()), (rest, 0));
}

#[test]
fn a_healing_snapshot_makes_no_jump_in_the_view() {
    let mut rink = watching();
    let mut places = rink.run(1);
    let script = rink.script();
    let snapshot = script.simulation.snapshot_at(script.confirmed).unwrap();
    script.simulation.load_snapshot(&snapshot).unwrap();
    let since = &script.played[script.confirmed.0 as usize..];
    since.iter().for_each(|inputs| script.simulation.step(inputs));
    places.extend(rink.run(120));
    assert_steps_within(&places, 0.0, 2.5);
}

#[test]
fn an_entity_appears_and_disappears_when_its_view_does() {
    // The short one is gone, and confirmed to be, before its spawn comes into view.
    for life in [SHOT_LIFE_TICKS, 1] {
        let mut rink = watching_shots();
        rink.sticks[0].fire = life;
        rink.run(4);
        let shot = rink.shot(0).unwrap();
        let fired_at = 4.0 * rink.script().simulation.tick().0 as f32;
        let mut seen_frames = 0;
        for _ in 0..120 {
            // The puck's place says which time is in view.
            let age = (rink.x() - fired_at) / 4.0;
            let seen = rink.seen_at(shot);
            if (age + 1.0).abs() > 0.01 && (age + 1.0 - life as f32).abs() > 0.01 {
                assert_eq!(seen.is_some(), (-1.0..life as f32 - 1.0).contains(&age), "at {age}");
            }
            seen.inspect(|x| assert_near(*x, age.max(0.0)));
            seen_frames += i32::from(seen.is_some());
            rink.run(1);
        }
        assert!((seen_frames - 4 * life).abs() <= 1, "{seen_frames}");
        assert!(rink.world().get_entity(shot).is_err());
    }
}

#[test]
fn a_mispredicted_spawn_never_appears_though_another_takes_its_id() {
    let mut rink = watching_shots();
    rink.sticks[1].fire = SHOT_LIFE_TICKS;
    rink.run(8);
    let ghost = rink.shot(1).unwrap();
    rink.correct(1, 1, |stick| stick.fire = 0);
    rink.correct(1, 0, |stick| stick.fire = SHOT_LIFE_TICKS);
    for _ in 0..80 {
        rink.run(1);
        assert_eq!(rink.seen_at(ghost), None);
    }
    assert!(rink.world().get_entity(ghost).is_err());
}

#[test]
fn a_mispredicted_spawn_with_no_key_never_appears_though_another_kind_takes_its_id() {
    let mut rink = watching_shots();
    // A hook is what makes shots a kind of their own.
    rink.on_appear::<Shot, _>(|_: In<Entity>| {});
    (rink.sticks[1].fire, rink.sticks[1].unkeyed) = (SHOT_LIFE_TICKS, true);
    rink.run(8);
    let ghost = rink.shot(1).unwrap();
    rink.correct(1, 1, |stick| (stick.fire, stick.litter) = (0, true));
    for _ in 0..80 {
        rink.run(1);
        assert_eq!(rink.seen_at(ghost), None);
    }
    assert!(rink.world().get_entity(ghost).is_err());
}

#[test]
fn where_nothing_is_predicted_the_view_is_the_picture_at_any_speed() {
    let mut rink = Rink::empty(posed());
    rink.lag_ticks = Some(0);
    let mut rink = rink.warmed(4);
    choose(&mut rink, true);
    for extra_ticks in [0, 0, 3, 3, 0] {
        (0..extra_ticks).for_each(|_| {
            let inputs = rink.script().played[0].clone();
            rink.step(inputs);
        });
        rink.run(1);
        assert_eq!(rink.offset(), 0.0);
        rink.show(Duration::from_millis(300));
        assert_eq!(rink.offset(), 0.0, "paused");
    }
}

#[test]
fn a_hook_or_a_required_component_may_choose_the_view_before_the_first_picture() {
    for by_hook in [true, false] {
        let mut rink = Rink::empty(posed());
        if by_hook {
            rink.on_appear::<Shot, _>(|In(shot): In<Entity>, mut commands: Commands| {
                commands.entity(shot).insert(ConfirmedView);
            });
        } else {
            rink.register_required_components::<SimEntity, ConfirmedView>();
        }
        let mut rink = rink.warmed(0);
        rink.run(480);
        rink.sticks[0].fire = SHOT_LIFE_TICKS;
        rink.run(4);
        let shot = rink.shot(0).unwrap();
        assert_eq!(rink.seen_at(shot), None);
        rink.run(48);
        assert!(rink.seen_at(shot).is_some());
    }
}

#[test]
fn extrapolation_can_be_forbidden_or_unlimited() {
    for limit in [Duration::ZERO, Duration::MAX] {
        let mut rink = watching();
        rink.settings().max_extrapolation = limit;
        assert_steps_within(&rink.run(20), 0.99, 1.01);
        rink.lag_ticks = None;
        rink.run(90);
        let beyond = rink.x() - confirmed_x(&mut rink);
        assert!(if limit.is_zero() { beyond == 0.0 } else { beyond > 20.0 }, "{beyond}");
    }
}
