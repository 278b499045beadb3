//! Through a real relay.

use std::time::Duration;

use bevy::prelude::*;
use retick::{Seat, Tick};
use retick_bridge::{ConnectionState, Mode, RelayDriver, RelayOptions, Sim, Timeline, Timelines};
use retick_relay::RelayLimits;

use crate::hops::{HAUNT, Hopper, Hops, JUMP, RUN, Sound};
use crate::network::against_a_bot;
use crate::player::{Player, wait_for};

fn hopper(app: &mut Player, seat: u8) -> Entity {
    let mut hoppers = app.world_mut().query::<(Entity, &Sim<Hopper>)>();
    hoppers.iter(app.world()).find(|(_, it)| it.seat == Seat::new(seat)).unwrap().0
}

#[test]
fn the_delay_that_an_input_carries_names_the_moment_that_was_drawn() {
    // A busy machine must not push the delay to the cap.
    let mut limits = RelayLimits::default();
    limits.view_delay = Duration::from_secs(2);
    let relay = RelayOptions::in_memory().limits(limits);
    let mut app = Player::of(RelayDriver::host(Hops, relay, against_a_bot().stream(true)));
    app.reach(ConnectionState::Playing);
    app.settle(20);
    let bot = hopper(&mut app, 1);
    let mut drawn = 0.0;
    // On a busy machine a jump may come too late for its tick.
    wait_for("a jump that the relay has run", || {
        drawn = app.world().resource::<Timelines>().of(bot).ticks_since(Tick::ZERO);
        app.submit(0, JUMP);
        app.update();
        let connection = app.driver::<RelayDriver<Hops>>().connection().unwrap();
        let taken = connection.lock().simulation().unwrap().tick() + 10;
        wait_for("the tick", || connection.lock().confirmed_tick() > Some(taken));
        app.update();
        app.jumps()[0] > 0
    });
    let aimed = app.each(|hopper| hopper.aimed_at_sixteenths)[0] as f32 / 16.0;
    assert!((aimed - drawn).abs() <= 1.0 / 16.0, "aimed at {aimed}, and drew {drawn}");
}

#[test]
fn a_client_that_is_moved_to_streaming_keeps_its_entities_and_plays_on() {
    let relay = RelayOptions::in_memory().stream_after_desyncs(Some(1));
    let mut app = Player::of(RelayDriver::host(Hops, relay, against_a_bot()));
    app.reach(ConnectionState::Playing);
    // The first tick sets the round up again, with the bot's loadout.
    app.settle(5);
    let hoppers = [0, 1].map(|seat| hopper(&mut app, seat));
    app.until("the move", |it| {
        it.submit(0, HAUNT);
        it.world().resource::<Timeline>().mode == Mode::Stream
    });
    app.submit(0, RUN);
    app.settle(30);
    assert_eq!([0, 1].map(|seat| hopper(&mut app, seat)), hoppers);
    assert!(app.log().resets.is_empty() && app.log().errors.is_empty());
    let beats = app.log().sounds.iter().filter_map(|sound| match sound {
        Sound::Beat(age) => Some(*age),
        Sound::Jump(_) => None,
    });
    assert!(beats.clone().count() >= 3 && beats.is_sorted_by(|one, next| one < next));
}
