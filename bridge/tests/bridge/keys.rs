//! Which Bevy entity stands for which thing, and when its model is attached.

use bevy::prelude::*;
use retick::Tick;
use retick_bridge::{MirrorApp, SimEntity, Vanished};

use crate::gallery::game::Deed::{Destroy, Drop, Fire, Land, Throw, Wear};
use crate::gallery::game::Worn;
use crate::gallery::{Gallery, Model, range};

const LOCAL: u8 = 0;
const REMOTE: u8 = 1;

#[test]
fn a_local_shot_keeps_its_entity_when_a_late_remote_shot_takes_its_id() {
    let mut gallery = Gallery::new(0);
    gallery.idle(1).step(&[Fire(LOCAL)]).update();
    let local = gallery.at(0);

    gallery.rewind(0).step(&[Fire(REMOTE)]).step(&[Fire(LOCAL)]).update();
    assert_eq!(gallery.at(1), local);
    assert_ne!(gallery.at(0), local);
    assert_eq!(gallery.world().get::<SimEntity>(local).unwrap().index(), 1);
    assert_eq!(gallery.models(local), [Model::Shot]);
    assert_eq!((gallery.count::<Model>(), gallery.count::<Vanished>()), (2, 0));
}

#[test]
fn two_shots_can_swap_their_ids() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[Fire(LOCAL), Fire(REMOTE)]).update();
    let (local, remote) = (gallery.at(0), gallery.at(1));
    gallery.rewind(0).step(&[Fire(REMOTE), Fire(LOCAL)]).update();
    assert_eq!((gallery.at(1), gallery.at(0)), (local, remote));
}

#[test]
fn the_same_id_with_another_key_is_another_entity_and_the_first_can_return() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[Fire(LOCAL)]).update();
    let local = gallery.at(0);
    gallery.rewind(0).step(&[Fire(REMOTE)]).update();
    let remote = gallery.at(0);
    assert!(local != remote && gallery.world().entity(local).contains::<Vanished>());

    gallery.rewind(0).step(&[Fire(LOCAL)]).settle();
    assert_eq!(gallery.at(0), local);
    assert!(!gallery.exists(remote));
}

#[test]
fn a_shot_that_a_correction_moves_a_little_keeps_its_entity() {
    for (delay, is_same) in [(1, true), (8, true), (9, false)] {
        let mut gallery = Gallery::new(0);
        gallery.step(&[Fire(LOCAL)]).update();
        let shot = gallery.at(0);
        gallery.rewind(0).idle(delay).step(&[Fire(LOCAL)]).update();
        assert_eq!(gallery.at(0) == shot, is_same, "{delay} ticks later");
        assert_eq!(gallery.settle().count::<Model>(), 1);
    }
}

#[test]
fn the_next_shot_does_not_inherit_the_entity_of_one_that_landed() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[Fire(LOCAL)]).update();
    let first = gallery.at(0);
    // The first one also has another id by now, which the mirror never saw alive.
    gallery.rewind(0).step(&[Drop, Fire(LOCAL)]).step(&[Destroy(1)]).step(&[Fire(LOCAL)]).update();
    assert_ne!(gallery.at(1), first);
}

#[test]
fn a_shot_whose_despawn_is_put_off_waits_for_it_under_its_new_id() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[Fire(LOCAL)]).update();
    let shot = gallery.at(0);
    gallery.step(&[Destroy(0)]).update();
    gallery.rewind(0).step(&[Drop, Fire(LOCAL)]).idle(3).step(&[Destroy(1)]).confirm(3).update();
    gallery.rewind(3).idle(2).update();
    assert_eq!(gallery.at(1), shot);
}

#[test]
fn things_with_one_key_each_have_an_entity_and_leave_nothing() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[Fire(LOCAL); 3]).update();
    let twins = [0, 1, 2].map(|index| gallery.at(index));
    gallery.step(&[Destroy(1)]).update();
    gallery.rewind(0).step(&[Fire(LOCAL); 3]).update();
    assert_eq!([0, 1, 2].map(|index| gallery.at(index)), twins);

    gallery.step(&[Destroy(1)]).idle(2).update();
    gallery.idle(1).confirm(4).update();
    assert_eq!(twins.map(|twin| gallery.exists(twin)), [true, false, true]);
}

#[test]
fn a_new_round_has_new_entities_even_for_the_same_key() {
    let mut gallery = Gallery::new(2);
    let old = [gallery.at(0), gallery.at(1)];
    gallery.hands().new_round(2);
    gallery.update();
    assert!(!old.contains(&gallery.at(0)) && !old.contains(&gallery.at(1)));

    gallery.rewind(0).idle(1).update();
    assert_eq!([gallery.at(0), gallery.at(1)], old);
    assert_eq!(gallery.settle().count::<Model>(), 2);
}

#[test]
fn an_unkeyed_id_that_turns_out_to_be_another_kind_gets_its_own_entity() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[Throw]).update();
    let shot = gallery.at(0);
    gallery.rewind(0).step(&[Drop]).update();
    let barrel = gallery.at(0);
    assert_eq!(gallery.models(barrel), [Model::Barrel]);
    gallery.idle(2).confirm(2).update();
    assert!(!gallery.exists(shot));
}

#[test]
fn a_thing_that_really_changes_its_kind_stays_itself() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[Throw]).update();
    let thing = gallery.at(0);
    for _ in 0..3 {
        gallery.rewind(1).step(&[Land(0)]).update();
        gallery.rewind(1).update();
    }
    assert_eq!(gallery.at(0), thing);
    assert_eq!(gallery.models(thing), [Model::Shot, Model::Barrel]);
}

#[test]
fn a_model_is_attached_once_in_100_rewinds_and_goes_once_when_the_despawn_is_confirmed() {
    let mut gallery = Gallery::new(0);
    #[derive(Resource, Default)]
    struct Removed(usize);
    gallery.init_resource::<Removed>();
    gallery.add_observer(|_: On<Remove, Model>, mut removed: ResMut<Removed>| removed.0 += 1);
    gallery.step(&[Fire(LOCAL)]).update();
    let shot = gallery.at(0);
    for _ in 0..100 {
        gallery.rewind(0).idle(1).update();
        gallery.rewind(0).step(&[Fire(LOCAL)]).step(&[Wear(0)]).update();
    }
    gallery.step(&[Destroy(0)]).confirm(2).update();
    assert_eq!(gallery.models(shot), [Model::Shot]);
    assert_eq!(gallery.world().resource::<Removed>().0, 0);
    gallery.confirm(3).update();
    assert_eq!((gallery.world().resource::<Removed>().0, gallery.count::<Model>()), (1, 0));
}

#[test]
fn a_snapshot_keeps_what_it_shares_with_the_picture_and_leaves_nothing_else() {
    let mut gallery = Gallery::new(2);
    gallery.step(&[Fire(LOCAL), Fire(REMOTE)]).update();
    let kept = [gallery.at(0), gallery.at(1), gallery.at(3)];
    let earlier = gallery.hands().simulation.snapshot();
    gallery.step(&[Drop]).settle();

    gallery.hands().load(&earlier);
    gallery.update();
    assert_eq!([gallery.at(0), gallery.at(1), gallery.at(3)], kept);
    assert_eq!((gallery.log().writes, gallery.count::<Model>()), (0, 4));

    // In the relay's match the local shot never flew, and the remote one has its id.
    let mut relay = Gallery::new(2);
    gallery.hands().load(&relay.step(&[Fire(REMOTE)]).idle(50).hands().simulation.snapshot());
    gallery.update();
    assert_eq!([gallery.at(0), gallery.at(1), gallery.at(2)], kept);
    assert_eq!((gallery.count::<Model>(), gallery.count::<Vanished>()), (3, 0));
}

#[test]
fn a_snapshot_of_another_match_gives_no_thing_a_wrong_model() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[Throw, Throw, Fire(LOCAL), Throw]).settle();
    gallery.hands().load(&range(3).snapshot());
    gallery.hands().reset = Some(Tick::ZERO);
    gallery.update();
    for index in 0..3 {
        let barrel = gallery.at(index);
        assert_eq!(gallery.models(barrel), [Model::Barrel]);
    }
    assert_eq!(gallery.count::<SimEntity>(), 3);
}

#[test]
fn a_mapping_or_hook_that_is_added_during_a_match_catches_up() {
    #[derive(Component, PartialEq)]
    struct Late;
    let mut gallery = Gallery::new(3);
    gallery.mirror_as(|_: &Worn| Late);
    gallery.on_appear::<Worn, _>(|In(entity): In<Entity>, mut commands: Commands| {
        commands.entity(entity).insert(Name::new("late"));
    });
    gallery.update();
    assert_eq!((gallery.count::<Late>(), gallery.count::<Name>()), (3, 3));
    assert_eq!(gallery.count::<Model>(), 3);
}

#[test]
fn a_vanished_entity_stays_hidden_and_returns_with_the_visibility_last_given() {
    let mut gallery = Gallery::new(1);
    let barrel = gallery.at(0);
    for own in [Visibility::Visible, Visibility::Hidden] {
        gallery.step(&[Destroy(0)]).update();
        gallery.world_mut().entity_mut(barrel).insert(own);
        gallery.update();
        assert_eq!(gallery.world().get(barrel), Some(&Visibility::Hidden));
        gallery.rewind(0).update();
        assert_eq!(gallery.world().get(barrel), Some(&own));
    }
}

#[test]
fn an_entity_that_the_user_despawns_does_no_harm() {
    let mut gallery = Gallery::new(2);
    let barrel = gallery.at(1);
    gallery.world_mut().despawn(barrel);
    gallery.step(&[Wear(1)]).update();
    gallery.step(&[Destroy(1)]).update();
    gallery.rewind(0).update();
    gallery.step(&[Destroy(1)]).step(&[Drop]).settle();
    let next = gallery.at(1);
    assert_eq!((gallery.models(next), gallery.count::<SimEntity>()), (vec![Model::Barrel], 2));
}
