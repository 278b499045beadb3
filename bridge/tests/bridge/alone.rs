//! A room with no relay.

use std::sync::Arc;

use retick_bridge::ConnectionState::{Failed, Playing, Waiting};
use retick_bridge::connection::{Connection, guest};
use retick_bridge::{ClientOptions, RelayDriver, RoomRequest};

use crate::hops::{Hops, JUMP};
use crate::player::Player;

fn alone(room: RoomRequest) -> Player {
    Player::of(RelayDriver::alone(Arc::new(Hops), |connector| {
        let (name, key) = guest()?;
        Ok(Connection::new(Arc::new(Hops), connector, key, ClientOptions::new(name).room(room))?)
    }))
}

#[test]
fn a_lone_player_has_a_lobby_and_a_bot_and_its_ticks_are_checked() {
    let mut app = alone(RoomRequest::default().seats(2).bots(1).lobby(true));
    app.reach(Waiting);
    app.until("the bot's seat", |it| it.lobby().get().is_some_and(|it| it.seats[1].is_bot));
    app.lobby().set_ready(true);
    app.reach(Playing);
    app.until("a jump", |it| {
        it.submit(0, JUMP);
        it.jumps().first().is_some_and(|&jumps| jumps > 0)
    });
    app.until("checked ticks", |it| it.stats().checked_ticks >= 10);
    assert_eq!(app.stats().desyncs, 0);
}

#[test]
fn a_room_that_cannot_be_is_refused_with_the_reason() {
    let mut app = alone(RoomRequest::default().seats(2).bots(2));
    app.reach(Failed);
    let text = &app.status().text;
    assert!(text.starts_with("could not join") && text.contains("bots"), "{text}");
}
