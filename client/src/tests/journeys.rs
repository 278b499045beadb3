//! From the menu into real sessions, and back.

use std::net::{Ipv4Addr, SocketAddr};

use bevy::prelude::*;
use retick::Round;
use retick::math::Fixed;
use retick_arena::{Arena, Body, Config, Fighter, Phase, Rule};
use retick_bridge::{
    Mode, Relay, RelayDriver, RelayOptions, ReplayDriver, Session, SessionStatus, Timeline,
};
use retick_connection::cli::Exit;

use super::Player;
use crate::menu::Stroke;
use crate::replay_bar::obey;
use crate::screen::Screen;

impl Player {
    fn in_match<T>(&self, read: impl FnOnce(&retick::ecs::World) -> Option<T>) -> Option<T> {
        let session = self.app.world().get_resource::<Session<Arena>>()?;
        read(session.driver::<RelayDriver<Arena>>()?.connection()?.lock().simulation()?.world())
    }

    fn fighter(&self, seat: usize) -> Option<(Fighter, Body)> {
        self.in_match(|world| {
            let fighters = world.storage::<Fighter>();
            let (entity, fighter) = fighters.iter().find(|(_, it)| it.seat.index() == seat)?;
            Some((*fighter, *world.get::<Body>(entity)?))
        })
    }

    fn until_play(&mut self, round: u32) {
        self.until("play", |player| {
            player.in_match(|world| {
                let is_play = world.resource::<Phase>()?.is_play();
                (is_play && world.resource::<Round>()?.number == round).then_some(())
            })
        });
        self.until_shown("Fight");
    }

    fn until_screen(&mut self, screen: Screen) {
        self.until("a screen", |it| {
            (*it.app.world().resource::<State<Screen>>().get() == screen).then_some(())
        });
    }

    fn leave(&mut self) {
        self.tap_button(GamepadButton::Start);
        self.choose("Leave");
    }

    fn replay(&mut self) -> &mut ReplayDriver<Arena> {
        self.app.world_mut().resource_mut::<Session<Arena>>().into_inner().driver_mut().unwrap()
    }
}

#[test]
fn a_gamepad_works_the_menu_moves_the_fighter_and_has_a_rematch_and_a_replay() {
    let mut player = Player::new("--seconds 5");
    player.axis(GamepadAxis::LeftStickY, -1.0);
    player.until_shown("[Host a match]");
    player.axis(GamepadAxis::LeftStickY, 0.0);
    player.choose("Play against bots");
    player.choose("Character");
    player.go_to("Bots");
    (0..2).for_each(|_| player.tap_button(GamepadButton::DPadLeft));
    player.until_shown("[Bots: 1]");
    player.choose("Fight!");

    // Held from the countdown on, so that it shows before the bot can push anyone.
    player.axis(GamepadAxis::LeftStickY, 1.0);
    let (fighter, start) = player.until("the fighter", |player| player.fighter(0));
    player.until_play(1);
    player.until("the fighter to run", |player| {
        let body = player.fighter(0)?.1;
        (body.position.z < start.position.z - Fixed::ONE && body.velocity.z < Fixed::from(-3))
            .then_some(())
    });
    assert_eq!(player.fighter(0).unwrap().0.loadout.character.0, 1, "{fighter:?}");
    player.axis(GamepadAxis::LeftStickY, 0.0);

    player.until_shown("[Rematch]");
    player.choose("Lobby");
    player.until_screen(Screen::Lobby);
    player.choose("Arena");
    player.until_shown("Arena: Glacier");
    player.choose("Back");
    player.until_screen(Screen::Match);
    player.choose("Rematch");
    player.until_play(2);
    assert_eq!(player.in_match(|world| Some(world.resource::<Config>()?.stage.0)), Some(1));
    player.leave();
    player.until_shown("[Fight!]");

    let folder = player.folder.clone();
    drop(player);
    let mut player = Player::in_folder("", folder);
    player.choose("Your fighter");
    player.until_shown("Character: Penguin");
    player.choose("Back");
    player.choose("Watch a replay");
    player.until_shown("· bots]");
    player.tap(KeyCode::Enter);
    player.until_shown("Replay");
    let replay = player.replay();
    [Stroke::Accept, Stroke::Up, Stroke::Right].into_iter().for_each(|it| obey(replay, it, 60));
    let target = replay.tick();
    assert!(target.0 >= 300 && replay.is_paused() && replay.speed() == 2.0);
    player.until("the seek", |it| {
        (it.app.world().get_resource::<Timeline>()?.tick == target).then_some(())
    });
    player.leave();
    player.choose("Back");
    player.choose("Quit");
    assert_eq!(player.exit(), Exit::Success);
}

#[test]
fn a_friend_browses_a_hosts_rooms_and_they_fight_by_the_hosts_rules() {
    let mut host = Player::new("--name ada");
    host.choose("Host a match");
    host.go_to("Password");
    host.write("sesame");
    host.go_to("Port");
    host.write("127.0.0.1:0");
    host.choose("Open the lobby");
    host.choose("Rule");
    let address = host.app.world().resource::<SessionStatus>().join_addresses[0];

    let mut friend = Player::new("");
    friend.choose("Browse rooms");
    friend.write(&address.to_string());
    friend.choose("List its rooms");
    friend.choose("default: locked · 3 of 4 free");
    friend.until_shown("takes a password");
    friend.choose("Join");
    friend.write("sesame");
    friend.choose("Join");
    friend.until_shown("Rule: Timed");
    friend.choose("Character");
    friend.choose("I am ready");
    friend.until_shown("Ready!");
    host.choose("I am ready");
    friend.until_play(1);
    assert_eq!(friend.in_match(|world| Some(world.resource::<Config>()?.rule)), Some(Rule::Timed));
    assert_eq!(friend.fighter(1).unwrap().0.loadout.character.0, 1);

    host.until_shown("Fight");
    host.leave();
    friend.until_shown("The connection has ended");
    friend.choose("Back");
    friend.until_shown("Browse rooms");
    assert!(!friend.shown().contains("free"), "the room is gone: {}", friend.shown());
}

#[test]
fn a_friend_takes_a_bots_seat_and_the_flags_password_stays_with_that_relay() {
    let mut host = Player::new("--host --bind 127.0.0.1:0 --password sesame");
    host.until("the last bot", |player| player.fighter(3));
    let address = host.app.world().resource::<SessionStatus>().join_addresses[0];
    let mut friend = Player::new(&format!("--server {address} --password sesame"));
    friend.until("a seat", |it| it.app.world().get_resource::<Timeline>()?.seat);
    friend.until_shown("Fight");
    friend.leave();

    friend.choose("Host a match");
    friend.go_to("Port");
    friend.write("127.0.0.1:0");
    friend.choose("Open the lobby");
    friend.until_shown("Close the room");
    let address = friend.app.world().resource::<SessionStatus>().join_addresses[0];
    Player::new(&format!("--server {address}")).until_shown("I am ready");
}

#[test]
fn a_port_in_use_is_told_in_the_menu_and_one_that_the_last_match_held_is_waited_for() {
    let taken = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let mut host = Player::new("");
    host.choose("Host a match");
    host.go_to("Port");
    host.write(&address.to_string());
    host.choose("Open the lobby");
    host.until_shown("Could not start");
    assert!(host.shown().contains(&address.port().to_string()), "{}", host.shown());
    host.choose("Back");

    drop(taken);
    for _ in 0..2 {
        host.choose("Open the lobby");
        host.until_shown("Close the room");
        assert_eq!(host.app.world().resource::<SessionStatus>().join_addresses, [address]);
        host.choose("Close the room");
    }
}

#[test]
fn the_stream_flags_hold_for_a_match_against_bots_too() {
    for flag in ["--stream", "--stream-only"] {
        let mut player = Player::new(&format!("--bots 1 {flag}"));
        player.until("the bot", |player| player.fighter(1));
        let mode =
            player.until("a picture", |it| Some(it.app.world().get_resource::<Timeline>()?.mode));
        assert_eq!(mode, Mode::Stream, "{flag}");
    }
}

#[test]
fn the_demo_starts_by_itself_but_not_before_the_first_frames() {
    let mut player = Player::new("--play");
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert!(player.fighter(0).is_none(), "the countdown has begun unseen");
    player.until("the last bot", |player| player.fighter(3));
    player.until_shown("Fight");
}

#[test]
fn an_unattended_run_exits_where_a_person_is_asked() {
    let options = RelayOptions::in_memory().bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    let relay =
        Relay::start(Arena::default(), options.password("sesame".parse().unwrap())).unwrap();
    let server = format!("--server {}", relay.local_address().unwrap());
    for flag in ["--ticks 60", "--json", "--autoplay"] {
        assert_eq!(Player::new(&format!("{server} {flag}")).exit(), Exit::Network, "{flag}");
    }
    let mut player = Player::new(&server);
    player.until_shown("takes a password");
    player.choose("Back");
    player.until_shown("[Play against bots]");
    assert_eq!(player.verdict.get(), None);
}

#[test]
fn damaged_settings_are_told_of_and_survive_new_choices() {
    let folder = std::sync::Arc::new(tempfile::tempdir().unwrap());
    let path = folder.path().join("settings.toml");
    std::fs::write(&path, "version = 1\nname = ").unwrap();
    let mut player = Player::in_folder("", folder);
    player.until_shown("settings.toml: line 2");
    for label in ["Back", "Your fighter", "Character", "Back", "Quit"] {
        player.choose(label);
    }
    assert_eq!(player.exit(), Exit::Success);
    assert_eq!(std::fs::read_to_string(path).unwrap(), "version = 1\nname = ");
}
