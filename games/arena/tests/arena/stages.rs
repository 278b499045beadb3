//! Platforms and hazards, on the stages as they ship.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

/// A starts at `place` and B out of the way, with no hazards.
fn alone_on(stage: &str, place: Vec3) -> Bout {
    let mut plan = Plan::on(stage).fighter("bee", place).fighter("bee", at(0.0, 5.0));
    plan.stage().hazards.clear();
    plan.start()
}

fn platform(stage: &str, wanted: impl Fn(&Platform) -> bool) -> Platform {
    Plan::on(stage).stage().platforms.iter().find(|it| wanted(it)).unwrap().clone()
}

/// Every hazard of every stage, with a plan that has no other and no fighters.
fn hazards() -> Vec<(Plan, HazardKind)> {
    let mut all = Vec::new();
    for stage in Plan::new().data.stages {
        for kind in Plan::on(&stage.id).stage().hazards.clone() {
            all.push((
                Plan::on(&stage.id).tune(|it| it.stage().hazards = vec![kind.clone()]),
                kind,
            ));
        }
    }
    all
}

/// A stands where the hazard will first act, and B far from it.
fn in_harms_way(plan: Plan, kind: &HazardKind) -> Bout {
    let mut plan = plan.tune(|plan| {
        let mut island = plan.stage().platforms[0].clone();
        island.top = at(90.0, 0.0);
        plan.stage().platforms.push(island);
    });
    plan = plan.fighter("bee", at(90.0, 2.0)).fighter("bee", at(90.0, -2.0));
    let mut rehearsal = plan.clone().start();
    until!(rehearsal, [], Event::HazardWarned { .. });
    plan.fighters[0].1 = match kind.danger {
        Danger::Roller { to, .. } => kind.position.lerp(to, Fixed::HALF),
        _ => rehearsal.all::<Hazard>()[0].position,
    };
    plan.start()
}

#[test]
fn there_are_three_stages_with_platforms_hazards_and_room_for_eight() {
    let arena = Arena::default();
    assert!(arena.data().stages.len() >= 3);
    for stage in &arena.data().stages {
        assert!(stage.platforms.len() > 1 && !stage.hazards.is_empty());
        assert!(stage.spawn_points.len() >= usize::from(MAX_FIGHTERS));
        let mut plan = Plan::on(&stage.id);
        for point in &stage.spawn_points {
            plan = plan.fighter("penguin", *point);
        }
        let mut bout = plan.start();
        bout.wait(60);
        let places: Vec<_> = bout.all::<Body>().iter().map(|body| body.position).collect();
        assert_eq!(places, stage.spawn_points, "{}", stage.id);
    }
}

#[test]
fn a_floating_platform_lets_a_jump_through_and_carries_until_its_edge() {
    let leaf = platform("garden", |it| it.floating);
    let mut bout = alone_on("garden", leaf.top.xz().at_height(Fixed::ZERO));
    bout.tap(A, Button::Jump);
    bout.settle();
    assert_eq!(bout.body(A).position, leaf.top);
    until!(bout, [Controls::towards(-leaf.top.xz())], Event::Landed(A));
    assert_eq!(bout.body(A).position.y, Fixed::ZERO);
}

#[test]
fn a_wall_stops_a_runner_until_it_jumps() {
    let step = platform("glacier", |it| it.top.x > Fixed::ZERO);
    let mut bout = alone_on("glacier", at(6.0, 0.0));
    bout.play(90, &[run(1, 0)]);
    let stopped = bout.body(A).position;
    assert!(stopped.y == Fixed::ZERO && !step.covers(stopped.xz(), Fixed::ZERO));
    bout.play(1, &[down(Button::Jump)]);
    until!(bout, [Controls::towards(at(0.3, 0.0).xz())], Event::Landed(A));
    assert_eq!(bout.body(A).position.y, step.top.y);
}

#[test]
fn a_low_step_needs_no_jump() {
    let vent = platform("volcano", |it| it.top.xz() == Vec2::ZERO && it.top.y > Fixed::ZERO);
    let mut bout = alone_on("volcano", at(-4.0, 0.0));
    bout.until(&[run(1, 0)], |bout| bout.body(A).position.x >= Fixed::ZERO);
    assert_eq!(bout.body(A).position.y, vent.top.y);
}

#[test]
fn a_ceiling_stops_a_jump() {
    let mut plan = Plan::apart("bee", "bee", 4.0);
    let mut roof = plan.stage().platforms[0].clone();
    (roof.top.y, roof.thickness) = (Fixed::from_int(3), Fixed::ONE);
    plan.stage().platforms.push(roof);
    let mut bout = plan.start();
    let start = bout.body(A).position;
    bout.tap(A, Button::Jump);
    bout.wait(10);
    assert_eq!(bout.body(A).position.y + bout.body(A).height, Fixed::from_int(2));
    bout.settle();
    assert_eq!(bout.body(A).position, start);
}

#[test]
fn a_wall_stops_stingers() {
    let mut plan = Plan::apart("bee", "bee", 8.0);
    let mut pillar = plan.stage().platforms[0].clone();
    (pillar.top.y, pillar.shape) = (Fixed::from_int(2), Footprint::Disc { radius: Fixed::ONE });
    plan.stage().platforms.push(pillar);
    let mut bout = plan.start();
    bout.tap(A, Button::Special);
    bout.wait(90);
    assert_eq!((count!(bout, Event::Fired { .. }), bout.damage(B)), (1, 0));
}

#[test]
fn every_hazard_warns_harmlessly_acts_and_rests_by_the_clock() {
    for (plan, kind) in hazards() {
        let mut bout = in_harms_way(plan, &kind);
        let before = bout.body(A);
        until!(bout, [], Event::HazardWarned { .. });
        assert_eq!(bout.now(), Tick(kind.first_ticks.into()));
        assert!(kind.warning_ticks >= 45, "{} leaves time to react", kind.name);
        bout.wait(kind.warning_ticks - 1);
        assert_eq!(bout.all::<Hazard>()[0].state, HazardState::Warning);
        assert_eq!((bout.body(A), bout.damage(A)), (before, 0));
        assert_eq!(until!(bout, [], Event::HazardStruck { .. }), 1);
        let ticks = until!(bout, [], Event::HazardWarned { .. });
        assert_eq!(ticks, kind.active_ticks + kind.idle_ticks);
    }
}

#[test]
fn every_hazard_acts_on_those_in_its_way_through_any_guard() {
    for (plan, kind) in hazards() {
        let mut bout = in_harms_way(plan, &kind);
        let before = bout.body(A).position;
        until!(bout, [], Event::HazardWarned { .. });
        bout.play(kind.warning_ticks + kind.active_ticks, &[down(Button::Guard)]);
        match kind.danger {
            Danger::Geyser { hit, .. }
            | Danger::Roller { hit, .. }
            | Danger::Meteor { hit, .. } => {
                assert_eq!(bout.damage(A), hit.damage, "{}", kind.name);
                let hits = count!(bout, Event::Hit { attacker: None, cause: Cause::Hazard(0), .. });
                assert_eq!(hits, 1);
            }
            Danger::Gust { wind } => {
                let drift = wind * Fixed::from(kind.active_ticks) / 60;
                assert_near((bout.body(A).position - before).xz().distance(drift), Fixed::ZERO);
                assert_eq!(bout.damage(A), 0);
            }
        }
        assert_eq!((bout.damage(B), bout.body(B).position), (0, at(90.0, -2.0)));
    }
}

#[test]
fn heeding_the_warning_avoids_the_harm() {
    for (plan, kind) in hazards() {
        let mut bout = in_harms_way(plan, &kind);
        until!(bout, [], Event::HazardWarned { .. });
        let inwards = if bout.body(A).position.z >= Fixed::ZERO { -1 } else { 1 };
        bout.play(30, &[run(0, inwards)]);
        bout.wait(kind.warning_ticks + kind.active_ticks);
        assert_eq!((count!(bout, Event::HazardStruck { .. }), bout.damage(A)), (1, 0));
    }
}

#[test]
fn meteors_come_down_where_the_seed_says() {
    let is_meteor = |kind: &HazardKind| matches!(kind.danger, Danger::Meteor { .. });
    let (plan, kind) = hazards().into_iter().find(|(_, kind)| is_meteor(kind)).unwrap();
    let places = |seed| {
        let mut bout = in_harms_way(plan.clone().tune(|plan| plan.seed = seed), &kind);
        [(); 2].map(|()| {
            until!(bout, [], Event::HazardWarned { .. });
            bout.all::<Hazard>()[0].position
        })
    };
    assert_eq!(places(1), places(1));
    assert!(places(1)[0] != places(1)[1] && places(1) != places(2));
}
