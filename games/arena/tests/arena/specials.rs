//! Each character's special and ultimate, and what they cost.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

fn free_ultimates(plan: Plan) -> Bout {
    plan.tune(|plan| plan.data.rules.meter.full = 0).start()
}

fn shots(attack: &Move) -> Vec<Shot> {
    let shots = attack.parts.iter().filter_map(|part| match &part.effect {
        Effect::Projectile(shot) => Some(shot.clone()),
        _ => None,
    });
    shots.collect()
}

/// The one kind of patch that lies on the stage.
fn patch(bout: &Bout, look: &str) -> Patch {
    let surfaces = bout.all::<Surface>();
    assert!(surfaces.iter().all(|it| it.patch(&bout.data).unwrap().look == look));
    surfaces[0].patch(&bout.data).unwrap().clone()
}

/// Runs B along X until it is in the middle of a patch.
fn run_onto(bout: &mut Bout, surface: Surface) {
    bout.until(&[idle(), run(-1, 0)], |bout| bout.body(B).position.x <= surface.position.x);
}

#[test]
fn stingers_fly_in_a_fan_and_vanish() {
    let mut bout = Plan::apart("bee", "bee", 90.0).start();
    let shot = shots(&bout.move_of(bout.character(A).special)).remove(0);
    bout.tap(A, Button::Special);
    until!(bout, [], Event::Fired { seat: A, .. });
    let stingers = bout.all::<Projectile>();
    assert_eq!((stingers.len(), &*shot.look), (shot.count.into(), "stinger"));
    for pair in stingers.windows(2) {
        let gap = pair[0].velocity.xz().angle_to(pair[1].velocity.xz());
        assert_near(gap.to_degrees(), shot.spread);
        assert_near(pair[0].velocity.length(), shot.speed);
    }
    assert_near(stingers.iter().map(|it| it.velocity.z).sum(), Fixed::ZERO);
    assert_eq!(bout.until(&[], |bout| bout.all::<Projectile>().is_empty()), shot.lifetime_ticks);
}

#[test]
fn a_fan_hits_a_fighter_once_from_near_or_far() {
    for gap in [1.4, 3.0, 7.0] {
        let mut bout = Plan::apart("bee", "penguin", gap).start();
        let shot = shots(&bout.move_of(bout.character(A).special)).remove(0);
        bout.tap(A, Button::Special);
        bout.wait(120);
        assert_eq!([bout.damage(A), bout.damage(B)], [0, shot.hit.damage]);
        assert_eq!(count!(bout, Event::Hit { cause: Cause::Move(Slot::Special), .. }), 1);
    }
}

#[test]
fn a_guard_stops_stingers() {
    let mut bout = Plan::apart("bee", "bee", 6.0).start();
    bout.tap(A, Button::Special);
    bout.play(90, &[idle(), down(Button::Guard)]);
    assert_eq!((bout.damage(B), count!(bout, Event::Blocked { .. })), (0, 1));
}

#[test]
fn honey_slows_rivals_until_it_dries_up() {
    let mut bout = Plan::apart("bee", "bee", 16.0).start();
    bout.tap(A, Button::Special);
    until!(bout, [], Event::Covered { seat: A, .. });
    let (surface, honey) = (bout.all::<Surface>()[0], patch(&bout, "honey"));
    bout.until(&[], |bout| bout.all::<Projectile>().is_empty());
    run_onto(&mut bout, surface);
    assert!(honey.speed < Fixed::ONE);
    assert_near(-bout.body(B).velocity.x, bout.character(B).run_speed * honey.speed);
    bout.until(&[], |bout| bout.all::<Surface>().is_empty());
    assert_eq!(bout.now(), surface.since + honey.lifetime_ticks.into());
}

#[test]
fn honey_spares_its_maker() {
    let mut bout = Plan::apart("bee", "bee", 90.0).start();
    bout.tap(A, Button::Special);
    bout.settle();
    let middle = bout.all::<Surface>()[0].position;
    bout.until(&[run(1, 0)], |bout| bout.body(A).position.x >= middle.x);
    assert_near(bout.body(A).velocity.x, bout.character(A).run_speed);
}

#[test]
fn a_belly_slide_carries_the_penguin_into_a_distant_rival() {
    let mut bout = Plan::apart("penguin", "bee", 4.0).start();
    let (slide, start) = (bout.move_of(bout.character(A).special), bout.body(A).position);
    bout.tap(A, Button::Special);
    bout.settle();
    assert_eq!(bout.damage(B), hit_of(&slide).damage);
    assert!(bout.body(A).position.x > start.x + Fixed::from_int(3));
}

#[test]
fn a_belly_slide_leaves_ice_on_which_rivals_cannot_stop() {
    let mut bout = Plan::apart("penguin", "bee", 16.0).start();
    bout.tap(A, Button::Special);
    bout.settle();
    bout.play(20, &[run(0, 1)]);
    let ice = patch(&bout, "ice");
    let surface = bout.all::<Surface>()[0];
    run_onto(&mut bout, surface);
    let speed = -bout.body(B).velocity.x;
    bout.wait(6);
    assert!(ice.grip < Fixed::HALF);
    assert_near(-bout.body(B).velocity.x, speed - bout.character(B).grip * ice.grip / 10);
}

#[test]
fn a_special_must_cool_down() {
    for character in ["bee", "penguin"] {
        let mut bout = Plan::apart(character, "bee", 90.0).start();
        bout.tap(A, Button::Special);
        assert!(!bout.get::<Cooldown>(A).is_ready(bout.now()));
        let ticks = until!(bout, [down(Button::Special)], Event::MoveStarted { .. });
        assert_eq!(ticks, bout.character(A).cooldown_ticks);
    }
}

#[test]
fn a_light_attack_gives_way_to_a_special_only_if_it_connected() {
    let ticks_to_special = |gap| {
        let mut bout = Plan::apart("bee", "bee", gap).start();
        bout.tap(A, Button::Light);
        let special = [down(Button::Special)];
        (until!(bout, special, Event::MoveStarted { .. }), bout.jab(A).recovery_ticks)
    };
    let ((after_hit, recovery), (after_miss, _)) = (ticks_to_special(1.4), ticks_to_special(9.0));
    assert_eq!(after_hit + recovery, after_miss);
}

#[test]
fn damage_fills_the_meters_of_both_sides() {
    let mut bout = Plan::duel("bee", "bee").start();
    bout.tap(A, Button::Light);
    bout.settle();
    let (rules, damage) = (&bout.data.rules.meter, Fixed::from(bout.damage(B)));
    assert_eq!(
        [A, B].map(|seat| Fixed::from(bout.get::<Meter>(seat).points)),
        [rules.per_damage_dealt, rules.per_damage_taken].map(|rate| (damage * rate).round())
    );
}

#[test]
fn an_ultimate_needs_a_full_meter_empties_it_and_earns_none() {
    let mut bout = Plan::duel("bee", "penguin").tune(|it| it.data.rules.meter.full = 5).start();
    bout.tap(A, Button::Ultimate);
    assert!(bout.is_free(A));
    bout.tap(A, Button::Light);
    until!(bout, [], Event::MeterFilled(A));
    bout.settle();
    bout.tap(A, Button::Ultimate);
    bout.settle();
    assert!(count!(bout, Event::Hit { cause: Cause::Move(Slot::Ultimate), .. }) > 0);
    assert_eq!(bout.get::<Meter>(A).points, 0);
}

#[test]
fn the_swarm_spills_honey_fires_two_rings_and_bursts() {
    let plan = Plan::new().fighter("bee", at(0.0, 0.0)).fighter("penguin", at(1.4, 0.0));
    let mut bout = free_ultimates(plan.fighter("penguin", at(-1.4, 0.0)));
    let swarm = bout.move_of(bout.character(A).ultimate);
    bout.tap(A, Button::Ultimate);
    bout.settle();
    let rings: u16 = shots(&swarm).iter().map(|ring| ring.hit.damage).sum();
    assert_eq!([B, C].map(|seat| bout.damage(seat)), [rings + hit_of(&swarm).damage; 2]);
    assert_eq!(count!(bout, Event::Fired { .. }), 2);
    assert!(patch(&bout, "honey").speed < Fixed::ONE);
}

#[test]
fn the_avalanche_leaps_crashes_down_freezes_the_ground_and_sprays_shards() {
    let mut bout = free_ultimates(Plan::apart("penguin", "penguin", 5.0));
    let avalanche = bout.move_of(bout.character(A).ultimate);
    bout.tap(A, Button::Ultimate);
    bout.until(&[], |bout| bout.body(A).position.y > Fixed::ONE);
    until!(bout, [], Event::Hit { .. });
    assert!(bout.body(A).position.y < Fixed::HALF);
    assert_eq!(bout.damage(B), hit_of(&avalanche).damage);
    until!(bout, [], Event::Fired { .. });
    assert_eq!(bout.all::<Projectile>().len(), usize::from(shots(&avalanche)[0].count));
    assert!(patch(&bout, "ice").grip < Fixed::ONE);
}

#[test]
fn an_ultimate_is_neither_interrupted_nor_grabbed() {
    for (button, hits) in [(Button::Light, 1), (Button::Grab, 0)] {
        let mut bout = free_ultimates(Plan::duel("bee", "bee"));
        bout.play(1, &[down(Button::Ultimate), down(button)]);
        until!(bout, [], Event::Fired { seat: A, .. });
        assert_eq!(count!(bout, Event::Hit { target: A, .. }), hits);
    }
}
