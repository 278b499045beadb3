use bevy::prelude::*;
use retick_bridge::{EntityMap, GameEvent, MirrorApp, Session, Sim, Vanished};

use crate::gallery::game::Deed::{Aim, Destroy, Drop, Fire, Lead, LookAway};
use crate::gallery::game::{News, Range, Worn};
use crate::gallery::{AimedAt, Followed, Gallery};

/// What the first barrel aims at, and what the resource follows.
fn targets(gallery: &mut Gallery) -> [Option<Entity>; 2] {
    let holder = gallery.at(0);
    [gallery.world().get::<AimedAt>(holder).unwrap().0, gallery.world().resource::<Followed>().0]
}

#[test]
fn a_reference_to_something_that_appears_in_the_same_frame_arrives_mapped() {
    let mut gallery = Gallery::new(1);
    gallery.step(&[Drop]).step(&[Aim(0, 1), Lead(1)]).update();
    assert_eq!(targets(&mut gallery), [Some(gallery.at(1)); 2]);
    gallery.step(&[LookAway(0)]).update();
    assert_eq!(gallery.count::<AimedAt>(), 0);
}

#[test]
fn a_reference_follows_its_target_though_the_holder_is_not_touched() {
    let mut gallery = Gallery::new(2);
    let target = gallery.at(1);
    gallery.step(&[Aim(0, 1), Lead(1)]).update();
    gallery.step(&[Destroy(1)]).update();
    assert_eq!(targets(&mut gallery), [None; 2]);
    gallery.rewind(1).update();
    assert_eq!(targets(&mut gallery), [Some(target); 2]);
    gallery.step(&[Destroy(1)]).step(&[Drop]).settle();
    assert_eq!(targets(&mut gallery), [None; 2]);
}

#[test]
fn a_reference_is_not_even_written_when_its_target_changes_its_id() {
    let mut gallery = Gallery::new(1);
    gallery.step(&[Fire(0)]).step(&[Aim(0, 1), Lead(1)]).update();
    let shot = gallery.at(1);
    gallery.rewind(0).step(&[Fire(1), Fire(0)]).step(&[Aim(0, 2), Lead(2)]).update();
    assert_eq!(targets(&mut gallery), [Some(shot); 2]);
    assert_eq!(gallery.log().writes, 2, "the new shot, and the old one's id");
}

#[test]
fn an_unchanged_handle_leads_to_whatever_now_has_the_id() {
    let mut gallery = Gallery::new(1);
    gallery.step(&[Fire(0)]).step(&[Aim(0, 1), Lead(1)]).update();
    let shot = gallery.at(1);
    gallery.rewind(0).step(&[Fire(1), Fire(0)]).step(&[Aim(0, 1), Lead(1)]).update();
    assert_ne!(gallery.at(1), shot);
    assert_eq!(targets(&mut gallery), [Some(gallery.at(1)); 2]);
}

#[test]
fn a_converted_resource_goes_with_its_session() {
    let mut gallery = Gallery::new(1);
    assert_eq!(gallery.world().get_resource(), Some(&Followed(None)));
    gallery.world_mut().remove_resource::<Session<Range>>();
    gallery.update();
    assert!(!gallery.world().contains_resource::<Followed>());
}

#[test]
fn an_event_leads_to_the_entity_that_it_destroyed_even_if_that_is_confirmed_at_once() {
    #[derive(Message)]
    struct Burst(Entity);
    #[derive(Resource, Default)]
    struct Found(Vec<Entity>);
    type Remains = (With<Sim<Worn>>, With<Vanished>);
    fn find(mut bursts: MessageReader<Burst>, all: Query<Entity, Remains>, mut to: ResMut<Found>) {
        to.0.extend(bursts.read().map(|burst| all.get(burst.0).unwrap()));
    }

    let mut gallery = Gallery::new(1);
    gallery.init_resource::<Found>().add_systems(Update, find);
    gallery.mirror_event(|it: &GameEvent<Range>, map: &EntityMap| match it.event {
        News::Destroyed(id) => map.get(id).map(Burst),
        _ => None,
    });
    let barrel = gallery.at(0);
    gallery.step(&[Destroy(0)]).step(&[Drop]).confirm(2).update();
    assert_eq!(gallery.world().resource::<Found>().0, [barrel]);
    assert!(!gallery.exists(barrel));
}
