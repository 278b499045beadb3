use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bevy::prelude::*;
use retick::Tick;
use retick_bridge::{MirrorApp, Session, SimRes, Timeline, Vanished};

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
fn a_knockout_predicted_at_tick_100_and_undone_at_104_leaves_one_whole_entity() {
    let mut viewer = Viewer::scripted(1);
    let marble = viewer.marble(0).unwrap();
    viewer.world_mut().entity_mut(marble).insert(Paint(1)).with_child(Paint(2));
    viewer.idle(99).confirm(98).step(destroy(0)).update();
    viewer.idle(3).confirm(99).update();
    viewer.rewind(99).idle(5).confirm(104).update();

    let back = viewer.world().entity(marble);
    assert!(back.get() == Some(&Paint(1)) && back.get() == Some(&Visibility::Inherited));
    assert!(viewer.world().get(back.get::<Children>().unwrap()[0]) == Some(&Paint(2)));
    assert_eq!((viewer.marble(0), viewer.mirrored()), (Some(marble), 1));
}

#[test]
fn one_source_takes_a_bevy_component_over_from_another() {
    let mut viewer = Viewer::new();
    viewer.mirror_as(|_: &Marble| Paint(0)).mirror_as(|_: &Flipped| Paint(1));
    let mut viewer = viewer.showing(Scripted { simulation: marbles(1), confirmed: Tick::ZERO });
    let marble = viewer.marble(0).unwrap();
    for paint in [1, 0] {
        viewer.step(Orders { flip: Some(0), ..default() }).update();
        assert!(viewer.world().get(marble) == Some(&Paint(paint)));
    }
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

    viewer.rewind(0).step(Orders { nudge: Some(7), ..roll(2) }).idle(1);
    // Long enough for the correction to fade.
    viewer.frame(std::time::Duration::from_secs(1));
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
