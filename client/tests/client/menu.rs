//! The real window's menus, worked by xdotool.

use std::fs;
use std::net::UdpSocket;
use std::process::Command;

use retick::Tick;
use retick::ecs::World;
use retick::math::Fixed;
use retick_arena::{Arena, Body, Button, Controls, Fighter, Phase};
use retick_connection::{Address, DataDir, Enquiry, Password, RoomRequest};

use crate::program::{Client, wait_for};
use crate::table::Table;
use crate::window::{scene, screen};

/// Its letters are keys of the fight too.
const PASSWORD: &str = "jk-ultra-9";

fn xdotool(args: &str) {
    let status = Command::new("xdotool").args(args.split_whitespace()).status();
    assert!(status.expect("xdotool is installed").success());
}

fn focus(client: &mut Client) {
    client.wait_to_show("[Play against bots]");
    xdotool("search --sync --onlyvisible --name ^Retick.Arena$ windowfocus --sync");
}

/// That of the window's player.
fn body(world: &World) -> Option<Body> {
    let (entity, _) = world.storage::<Fighter>().iter().find(|(_, it)| it.seat.index() == 1)?;
    world.get::<Body>(entity).cloned()
}

#[test]
#[ignore = "needs a display and xdotool"]
fn keys_lead_from_the_menu_past_a_changed_key_and_a_password_to_a_fighter_that_moves() {
    let _screen = screen();
    let folder = tempfile::tempdir().unwrap();
    let table = Table::new(Arena::default(), folder.path(), |options| {
        options.room(RoomRequest::default().lobby(true)).password(Password::new(PASSWORD))
    });
    table.opponent.set_ready(true);
    let (address, old_key) = (Address::from(table.address()), [0xab; 32].into());
    let mut client =
        Client::at_menu("", |data| DataDir::new(data).trust(&address, old_key).unwrap());
    let data_dir = DataDir::new(client.file("data"));
    let pinned = || Enquiry::at(address.clone(), Some(&data_dir)).wait().unwrap().pinned;

    focus(&mut client);
    xdotool("key Down Down Return");
    client.wait_to_show("[Address]");
    xdotool(&format!("type {address}"));
    xdotool("key Return");
    let question = client.wait_to_show("[Do not connect]").replace(' ', "");
    for key in [old_key, table.relay.fingerprint()] {
        assert!(question.contains(&key.to_string()), "{question}");
    }
    xdotool("key Return");
    client.wait_to_show("Join by address");
    assert_eq!(pinned(), Some(old_key));
    xdotool("key Return");
    client.wait_to_show("[Do not connect]");
    xdotool("key Down Return");

    client.wait_to_show("takes a password");
    assert_eq!(pinned(), Some(table.relay.fingerprint()));
    xdotool("key n o Return");
    client.wait_to_show("That was not it");
    xdotool(&format!("type {PASSWORD}"));
    client.wait_to_show(&format!("[Password: {}]", "•".repeat(PASSWORD.len())));
    xdotool("key Return");
    client.wait_to_show("[I am ready]");
    xdotool("key Return");
    client.wait_to_show("Fight");

    let seen = || {
        let connection = table.opponent.lock();
        let world = connection.simulation()?.world();
        body(world).filter(|_| world.resource::<Phase>().is_some_and(Phase::is_play))
    };
    let start = wait_for("the countdown to end", seen).position;
    // A busy machine can make a press late, so each is repeated until it shows.
    let press_until = |key: &str, shows: &dyn Fn(Body) -> bool| {
        wait_for(key, || {
            xdotool(&format!("key {key}"));
            seen().filter(|body| shows(*body))
        });
    };
    press_until("space", &|body| body.position.y > start.y + Fixed::ratio(1, 2));
    press_until("w", &|body| body.position.z < start.z - Fixed::from(2));
    xdotool("key Escape Up Return");
    client.wait_to_show("[Address: ");
    xdotool("key ctrl+q");
    let finished = client.finish();
    assert_eq!(finished.code, Some(0), "{finished:?}");

    let settings = fs::read_to_string(client.file("data/settings.toml")).unwrap();
    assert!(settings.contains(&address.to_string()), "{settings}");
    assert!([settings, finished.stdout, finished.stderr].iter().all(|it| !it.contains(PASSWORD)));

    // A hazard moves a fighter too, so the relay's record must show that the keys did.
    let (_, replay) = table.into_replay(folder.path());
    let ticks = (replay.first_tick().0 + 1..=replay.last_tick().0).map(Tick);
    let sent: Vec<Controls> =
        ticks.filter_map(|tick| replay.inputs::<Arena>(tick).unwrap().seats()[1]).collect();
    let pressed = Button::ALL.into_iter().filter(|button| sent.iter().any(|it| it.has(*button)));
    assert_eq!(pressed.collect::<Vec<_>>(), [Button::Jump]);
    assert!(sent.iter().any(|it| it.stick().y < -Fixed::ratio(9, 10)));
}

#[test]
#[ignore = "needs a display and xdotool"]
fn a_click_opens_a_page_and_a_wrong_address_is_explained_in_the_window() {
    let _screen = screen();
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    let mut client =
        Client::at_menu("--transport quic --quality low --screenshot last.png", |_| ());
    focus(&mut client);
    // In the small window of `--quality low`.
    xdotool("getwindowfocus mousemove --window %1 150 260");
    client.wait_to_show("[Join by address]");
    xdotool("click 1");
    client.wait_to_show("[Address]");
    // Out of the way of the next test's window.
    xdotool("mousemove 0 0");
    xdotool(&format!("type {address}x"));
    xdotool("key Return");
    client.wait_to_show("is not an address");
    xdotool("key BackSpace Return");
    client.wait_to_show(&format!("Could not connect | No answer from {address}"));
    xdotool("key ctrl+q");
    client.finish().assert_error(3, "no answer");

    // Right of where the panel was, only the dialog's text is white.
    let middle = scene(&client.file("last.png"), 0.4..0.7);
    let share = |is: fn(&bevy::color::Hsva) -> bool| {
        middle.iter().filter(|pixel| is(pixel)).count() as f32 / middle.len() as f32
    };
    let dialog = share(|it| it.value < 0.2);
    let text = share(|it| it.value > 0.85 && it.saturation < 0.1);
    assert!(dialog > 0.15 && text > 0.004, "{dialog} is dark, and {text} is white");
}
