//! One session in the place of another.

use bevy::prelude::*;
use retick::Seat;
use retick_bridge::ConnectionState::Playing;
use retick_bridge::{MirrorApp, Session};

use crate::hops::{Hopper, Hops, JUMP, Sound};
use crate::player::{Player, TICK, offline};

#[test]
fn a_session_that_is_put_back_replaces_the_other_and_repeats_no_event() {
    let mut app = Player::of(offline(1, 0));
    app.submit(0, JUMP);
    app.frame(TICK * 2);
    let first = app.world_mut().remove_resource::<Session<Hops>>().unwrap();
    app.enter(offline(3, 0));
    assert_eq!(app.jumps(), [0, 0, 0]);
    app.insert_resource(first);
    app.frame(TICK);
    assert_eq!(app.jumps(), [1]);
    assert_eq!(app.log().sounds, [Sound::Jump(Seat::new(0))]);
}

#[derive(Component)]
struct Badge;

#[test]
fn a_restart_keeps_its_input_and_what_its_hooks_tie_to_the_state() {
    let mut app = Player::new();
    app.on_appear::<Hopper, _>(|_: In<Entity>, mut commands: Commands| {
        commands.spawn((Badge, DespawnOnExit(Playing)));
    });
    app.enter(offline(1, 0));
    app.insert_resource(Session::new(offline(2, 0)));
    app.submit(0, JUMP);
    (0..2).for_each(|_| app.frame(TICK));
    assert_eq!(app.jumps(), [1, 0]);
    assert_eq!(app.world_mut().query::<&Badge>().iter(app.world()).count(), 2);
}
