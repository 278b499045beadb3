use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bevy::prelude::*;
use retick::Tick;
use retick::math::Rng;
use retick_bridge::{MirrorApp, Session, Sim, SimEntity, SimRes, Timeline, Vanished};

use crate::game::{Flipped, Jumps, Marble, Marbles, Orders};
use crate::viewer::{Scripted, Viewer, marbles};

#[derive(Component, PartialEq)]
struct Paint(u8);

fn destroy(index: u32) -> Orders {
    Orders { destroy: Some(index), ..default() }
}

#[test]
fn a_mispredicted_despawn_only_hides_and_comes_back_whole() {
    let mut viewer = Viewer::scripted(1);
    let marble = viewer.marble(0).unwrap();
    let model = viewer.world_mut().spawn(ChildOf(marble)).id();
    viewer.world_mut().entity_mut(marble).insert((Paint(1), Visibility::Visible));

    for _ in 0..100 {
        viewer.rewind(0).step(destroy(0)).idle(3).update();
        assert_eq!(viewer.world().get(marble), Some(&Visibility::Hidden));
        assert!(viewer.world().entity(marble).contains::<Vanished>());

        viewer.rewind(0).idle(4).update();
        let back = viewer.world().entity(marble);
        assert_eq!(back.get(), Some(&Visibility::Visible));
        assert!(back.contains::<Paint>() && !back.contains::<Vanished>());
        assert_eq!(back.get::<Children>().unwrap()[..], [model]);
        assert_eq!((viewer.seen().added, viewer.mirrored()), (0, 1));
    }

    viewer.step(destroy(0)).confirm(4).update();
    assert!(viewer.world().get_entity(model).is_ok());
    viewer.confirm(5).update();
    assert!(viewer.world().get_entity(model).is_err());
    assert_eq!((viewer.marble(0), viewer.mirrored()), (None, 0));
}

#[test]
fn a_despawn_that_a_correction_puts_off_waits_for_its_own_confirmation() {
    let mut viewer = Viewer::scripted(1);
    let marble = viewer.marble(0);
    viewer.step(destroy(0)).update();
    viewer.rewind(0).idle(4).step(destroy(0)).confirm(3).update();
    viewer.rewind(3).idle(3).update();
    assert_eq!(viewer.marble(0), marble);
}

#[test]
fn a_rewind_that_changes_one_of_100_is_one_change() {
    let mut viewer = Viewer::scripted(100);
    assert_eq!(viewer.seen().added, 100);
    let roll = |roll| Orders { roll, ..default() };
    viewer.step(roll(2)).idle(1).update();
    assert_eq!(viewer.seen().changed, 100);

    viewer.rewind(0).step(Orders { nudge: Some(7), ..roll(2) }).idle(1).update();
    let seen = viewer.seen();
    assert_eq!((seen.changed, seen.moved, seen.added), (1, 1, 0));
    assert_eq!(viewer.drawn_x(7), 3.0);
}

#[test]
fn untouched_entities_are_not_even_read() {
    let reads = Arc::new(AtomicUsize::new(0));
    let counter = reads.clone();
    let mut viewer = Viewer::new();
    viewer.mirror_as(move |_: &Marble| {
        counter.fetch_add(1, Ordering::Relaxed);
        Paint(0)
    });
    let mut viewer = viewer.showing(Scripted { simulation: marbles(1000), confirmed: Tick::ZERO });
    assert_eq!(reads.swap(0, Ordering::Relaxed), 1000);
    viewer.step(Orders { nudge: Some(500), ..default() }).update();
    viewer.idle(1).update();
    assert_eq!(reads.load(Ordering::Relaxed), 1);
}

#[test]
fn a_mapping_removes_only_what_it_gave() {
    let mut viewer = Viewer::new();
    viewer.mirror_as(|_: &Flipped| Paint(0));
    let mut viewer = viewer.showing(Scripted { simulation: marbles(2), confirmed: Tick::ZERO });
    let (own, flipped) = (viewer.marble(0).unwrap(), viewer.marble(1).unwrap());
    viewer.world_mut().entity_mut(own).insert(Paint(1));
    for painted in [true, false] {
        viewer.step(Orders { roll: 1, flip: Some(1), ..default() }).update();
        assert_eq!(viewer.world().entity(flipped).contains::<Paint>(), painted);
        assert!(viewer.world().entity(own).contains::<Paint>());
    }
}

#[test]
fn replacing_or_removing_the_session_leaves_nothing_of_it() {
    let mut viewer = Viewer::scripted(5);
    viewer.step(destroy(0)).update();
    let mut viewer = viewer.showing(Scripted { simulation: marbles(2), confirmed: Tick::ZERO });
    assert_eq!((viewer.mirrored(), viewer.seen().added), (2, 2));

    viewer.world_mut().remove_resource::<Session<Marbles>>();
    viewer.update();
    assert_eq!(viewer.mirrored(), 0);
    assert!(!viewer.world().contains_resource::<SimRes<Jumps>>());
    assert!(!viewer.world().contains_resource::<Timeline>());
}

#[test]
fn the_mirror_equals_the_simulation_under_random_play_rewinds_and_loads() {
    for seed in 0..10 {
        let (mut viewer, mut rng) = (Viewer::scripted(4), Rng::new(seed));
        let mut snapshot = viewer.script().simulation.snapshot();
        for _ in 0..200 {
            let Scripted { simulation, confirmed } = viewer.script();
            let unconfirmed = simulation.tick().saturating_since(*confirmed) as u32;
            let open_tick = *confirmed + rng.below(unconfirmed + 1).into();
            match rng.below(12) {
                0 => snapshot = simulation.snapshot(),
                1 => {
                    simulation.load_snapshot(&snapshot).unwrap();
                    *confirmed = simulation.tick();
                }
                2..6 if unconfirmed < 30 => simulation.rewind(open_tick).unwrap(),
                _ => *confirmed = open_tick,
            }
            for _ in 0..rng.below(4) {
                viewer.step(random_orders(&mut rng));
            }
            viewer.update();
            assert_mirrored(&mut viewer, seed);
        }
        let head = viewer.idle(64).script().simulation.tick();
        viewer.confirm(head.0).update();
        assert_eq!(viewer.mirrored(), viewer.script().simulation.world().entities().count());
    }
}

fn random_orders(rng: &mut Rng) -> Orders {
    let mut marble = || Some(rng.below(12));
    let (destroy, nudge, flip) = (marble(), marble(), marble());
    let (roll, spawn) = (i32::from(rng.below(5) == 0), rng.below(2) as u8);
    Orders { roll, spawn, destroy, nudge, flip, jump: rng.below(4) == 0, haunt: false }
}

fn assert_mirrored(viewer: &mut Viewer, seed: u64) {
    let world = viewer.script().simulation.world();
    let jumps = world.resource::<Jumps>().unwrap().clone();
    let expected: Vec<_> = (world.storage::<Marble>().iter())
        .map(|(id, it)| (id, it.0, it.0 as f32, world.get::<Flipped>(id).is_some()))
        .collect();

    let world = viewer.world_mut();
    let mut query =
        world.query::<(&SimEntity, &Sim<Marble>, &Transform, Has<Sim<Flipped>>, &Visibility)>();
    let mut shown: Vec<_> = (query.iter(world).filter(|row| row.4 != Visibility::Hidden))
        .map(|(id, it, at, flipped, _)| (**id, Marble::clone(it).0, at.translation.x, flipped))
        .collect();
    shown.sort_by_key(|row| row.0);
    assert_eq!(shown, expected, "seed {seed}");
    assert_eq!(**world.resource::<SimRes<Jumps>>(), jumps, "seed {seed}");
}
