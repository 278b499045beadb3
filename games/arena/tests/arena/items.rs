//! How items appear, and how each is picked up, used, thrown and dropped.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

const KINDS: [&str; 3] = ["apple", "mallet", "bomb"];

/// A has picked up an item, and B stands `gap` in front of it.
fn carrying(kind: &str, gap: f64) -> Bout {
    let mut bout = Plan::apart("bee", "penguin", gap).item(kind, at(-gap / 2.0, 0.5)).start();
    bout.tap(A, Button::Use);
    assert_eq!(bout.get::<Carrying>(A).kind, bout.data.find(kind).unwrap());
    bout
}

fn kind(bout: &Bout) -> ItemKind {
    bout.data.get(bout.get::<Carrying>(A).kind).unwrap().clone()
}

fn appearances(seed: u64, items: bool) -> Vec<(ItemId, Vec3)> {
    let mut plan = Plan::apart("bee", "bee", 9.0);
    (plan.seed, plan.config.items) = (seed, items);
    (plan.data.rules.items.interval_ticks, plan.data.rules.items.lifetime_ticks) = (10, 15);
    let mut bout = plan.set_up();
    bout.wait(400);
    let appeared = bout.events.iter().filter_map(|event| match *event {
        Event::ItemAppeared { kind, position } => Some((kind, position)),
        _ => None,
    });
    appeared.collect()
}

#[test]
fn the_seed_decides_what_appears_and_where() {
    let appeared = appearances(1, true);
    assert_eq!(appeared.len(), 40);
    assert_eq!(appeared, appearances(1, true));
    assert_ne!(appeared, appearances(2, true));
    let mut plan = Plan::new();
    for id in KINDS {
        assert!(appeared.iter().any(|(kind, _)| Some(*kind) == plan.data.find(id)));
    }
    assert!(appeared.iter().all(|(_, place)| plan.stage().item_points.contains(place)));
    assert_eq!(appearances(1, false), []);
}

#[test]
fn the_stage_holds_a_limited_number_of_items() {
    let mut plan = Plan::apart("bee", "bee", 9.0).item("apple", Vec3::ZERO);
    plan.data.rules.items.interval_ticks = 2;
    plan.stage().item_points = (0..20).map(|z| Vec3::from_ints(0, 0, z)).collect();
    let mut bout = plan.start();
    bout.wait(100);
    assert_eq!(bout.all::<Item>().len(), MAX_ITEMS);
}

#[test]
fn an_item_out_of_reach_stays_until_it_vanishes() {
    let mut bout = Plan::apart("bee", "bee", 9.0).item("apple", Vec3::ZERO).start();
    let ticks = bout.until(&[down(Button::Use)], |bout| bout.all::<Item>().is_empty());
    assert_eq!(ticks, bout.data.rules.items.lifetime_ticks);
    assert_eq!(count!(bout, Event::PickedUp(..)), 0);
}

#[test]
fn every_item_can_be_carried_dropped_and_taken_by_another() {
    for id in KINDS {
        let mut bout = carrying(id, 9.0);
        bout.approach(A, B);
        bout.play(10, &[run(1, 0)]);
        assert_eq!(bout.all::<Item>()[0].position, bout.body(A).middle());
        bout.tap(A, Button::Drop);
        bout.wait(60);
        assert_eq!(bout.find::<Carrying>(A), None);
        assert_eq!(bout.all::<Item>()[0].position.y, Fixed::ZERO);
        bout.tap(B, Button::Use);
        assert_eq!(bout.all::<Item>()[0].state, ItemState::Held { by: B });
        assert_eq!((bout.damage(B), bout.all::<Fuse>().len()), (0, 0));
    }
}

#[test]
fn every_item_hits_whom_it_is_thrown_at() {
    for id in KINDS {
        let mut bout = carrying(id, 6.0);
        let expected = kind(&bout).thrown.damage;
        bout.tap(A, Button::Throw);
        assert_eq!(bout.find::<Carrying>(A), None);
        bout.wait(90);
        let hits =
            count!(bout, Event::Hit { cause: Cause::Item(_), damage, .. } if damage == expected);
        assert_eq!((hits, bout.damage(A)), (1, 0));
        assert_eq!(bout.get::<Score>(A).damage, bout.damage(B));
    }
}

#[test]
fn a_throw_follows_the_aim_and_a_miss_comes_to_lie() {
    let mut bout = carrying("mallet", 6.0);
    bout.play(1, &[down(Button::Throw).aiming(Vec2::Y)]);
    bout.wait(90);
    let item = bout.all::<Item>()[0];
    assert!(matches!(item.state, ItemState::Lying { .. }) && item.position.z > Fixed::from_int(5));
    assert_near(item.position.x, bout.body(A).position.x);
}

#[test]
fn an_apple_heals_up_to_full_health_and_is_gone() {
    for blows in [1, 8] {
        let mut bout = carrying("apple", 1.4);
        let Purpose::Heal { points } = kind(&bout).purpose else { panic!("it heals") };
        for _ in 0..blows {
            bout.tap(B, Button::Light);
            bout.approach(B, A);
        }
        let before = bout.damage(A);
        assert_eq!(before > points, blows > 1);
        bout.tap(A, Button::Use);
        assert_eq!(bout.damage(A), before.saturating_sub(points));
        assert_eq!((bout.find::<Carrying>(A), bout.all::<Item>()), (None, vec![]));
    }
}

#[test]
fn a_mallet_replaces_the_light_attack_until_it_breaks() {
    let mut bout = carrying("mallet", 2.6);
    let Purpose::Weapon { swing, uses } = kind(&bout).purpose else { panic!("it is a weapon") };
    bout.tap(A, Button::Use);
    bout.settle();
    assert_eq!(bout.damage(B), hit_of(&bout.move_of(swing)).damage);
    until!(bout, [down(Button::Light)], Event::MoveStarted { slot: Slot::Light(0), .. });
    assert_eq!(count!(bout, Event::MoveStarted { slot: Slot::Weapon, .. }), usize::from(uses));
    assert_eq!((bout.find::<Carrying>(A), bout.all::<Item>()), (None, vec![]));
}

#[test]
fn a_bomb_lit_in_the_hand_spares_nobody_near() {
    for (gap, is_near) in [(2.0, true), (9.0, false)] {
        let mut bout = carrying("bomb", gap);
        let Purpose::Bomb { fuse_ticks, hit, .. } = kind(&bout).purpose else { panic!("a bomb") };
        bout.tap(A, Button::Use);
        assert_eq!(until!(bout, [], Event::Exploded { by: A, .. }), fuse_ticks);
        assert_eq!([bout.damage(A), bout.damage(B)], [hit.damage, hit.damage * u16::from(is_near)]);
        assert_eq!((bout.find::<Carrying>(A), bout.all::<Item>()), (None, vec![]));
    }
}

#[test]
fn a_thrown_bomb_bursts_on_a_fighter_or_at_the_end_of_its_fuse() {
    let ticks_to_blast = |way| {
        let mut bout = carrying("bomb", 6.0);
        let Purpose::Bomb { fuse_ticks, .. } = kind(&bout).purpose else { panic!("a bomb") };
        bout.play(1, &[down(Button::Throw).aiming(way)]);
        let ticks = until!(bout, [], Event::Exploded { .. });
        (ticks.cmp(&fuse_ticks), count!(bout, Event::Hit { cause: Cause::Blast, .. }))
    };
    assert_eq!(ticks_to_blast(Vec2::X), (std::cmp::Ordering::Less, 1));
    assert_eq!(ticks_to_blast(-Vec2::X), (std::cmp::Ordering::Equal, 0));
}

#[test]
fn a_lit_bomb_can_be_thrown_back() {
    let mut bout = carrying("bomb", 1.3);
    bout.tap(A, Button::Use);
    until!(bout, [down(Button::Drop)], Event::ItemDropped(A, _));
    until!(bout, [run(-1, 0), down(Button::Use)], Event::PickedUp(B, _));
    bout.play(30, &[run(-1, 0)]);
    bout.tap(B, Button::Throw);
    until!(bout, [], Event::Hit { attacker: Some(B), target: A, cause: Cause::Blast, .. });
}

#[test]
fn a_grab_or_a_knockout_empties_the_hand() {
    for button in [Button::Grab, Button::Light] {
        let mut bout = Plan::duel("bee", "bee").frail().item("mallet", at(-1.0, 0.0)).start();
        bout.tap(A, Button::Use);
        bout.tap(B, button);
        assert!(until!(bout, [], Event::ItemDropped(A, _)) < 20);
        assert!(matches!(bout.all::<Item>()[0].state, ItemState::Lying { .. }));
    }
}
