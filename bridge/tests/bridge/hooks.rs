use bevy::prelude::*;
use retick_bridge::MirrorApp;

use crate::gallery::Gallery;
use crate::gallery::game::{Deed, Shot};

#[derive(Resource, Default)]
struct Dressed(Vec<Entity>);

#[test]
fn a_skipped_hook_runs_once_it_can_for_the_entities_that_are_left() {
    let mut gallery = Gallery::new(0);
    gallery.on_appear::<Shot, _>(|In(shot): In<Entity>, mut dressed: If<ResMut<Dressed>>| {
        dressed.0.0.push(shot);
    });
    gallery.step(&[Deed::Throw, Deed::Throw]).update();
    gallery.step(&[Deed::Destroy(0)]).settle();
    gallery.init_resource::<Dressed>();
    (0..3).for_each(|_| gallery.update());
    let shot = gallery.at(1);
    assert_eq!(gallery.world().resource::<Dressed>().0, [shot]);
}
