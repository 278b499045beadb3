//! Matches in the real window.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::color::{Hsva, Srgba};
use bevy::image::{CompressedImageFormats, Image, ImageSampler, ImageType};
use retick::Tick;
use retick::math::Fixed;
use retick_arena::{Arena, Body, Fighter};
use retick_bridge::{Relay, RelayOptions};
use retick_connection::{ClientOptions, Connection, ConnectionThread, Status, guest};

use crate::program::{Client, PATIENCE, wait_for};

/// The hues of seats 0 and 1.
const SEAT_HUES: [f32; 2] = [2.0, 215.0];

/// One window at a time has the keyboard and the processor.
pub(crate) fn screen() -> MutexGuard<'static, ()> {
    static SCREEN: Mutex<()> = Mutex::new(());
    SCREEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A relay on loopback, with a headless player in seat 0.
struct Table {
    opponent: ConnectionThread<Arena>,
    relay: Relay,
}

impl Table {
    fn new(bot_until: Option<Tick>) -> Self {
        let options = RelayOptions::in_memory().bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
        let relay = Relay::start(Arena::default(), options).unwrap();
        let (name, key) = guest().unwrap();
        let connect =
            |options| Connection::new(Arc::default(), relay.connector(), key, options).unwrap();
        let opponent = match bot_until {
            Some(tick) => connect(ClientOptions::new(name).stop_at(tick)).with_bot(1),
            None => connect(ClientOptions::new(name)),
        };
        let opponent = opponent.spawn().unwrap();
        wait_for("the opponent's seat", || opponent.stats().seat);
        Self { opponent, relay }
    }

    fn join(&self, args: &str) -> Client {
        Client::start(&format!("--server {} {args}", self.relay.local_address().unwrap()))
    }

    /// As the opponent sees it.
    fn component<T: retick::ecs::Component>(&self, seat: usize) -> Option<T> {
        let connection = self.opponent.lock();
        let world = connection.simulation()?.world();
        let (entity, _) =
            world.storage::<Fighter>().iter().find(|(_, it)| it.seat.index() == seat)?;
        world.get::<T>(entity).cloned()
    }
}

/// The picture between the panels at the top and the cards at the bottom, over a share of its width.
pub(crate) fn scene(path: &Path, across: Range<f32>) -> Vec<Hsva> {
    let (bytes, kind) = (std::fs::read(path).unwrap(), ImageType::Extension("png"));
    let (formats, sampler) = (CompressedImageFormats::NONE, ImageSampler::Default);
    let image = Image::from_buffer(&bytes, kind, formats, true, sampler, Default::default());
    let image = image.unwrap().try_into_dynamic().unwrap().to_rgb8();
    let rows = image.height() / 20..image.height() * 5 / 6;
    let pixels = image.enumerate_pixels().filter(|(x, y, _)| {
        rows.contains(y) && across.contains(&(*x as f32 / image.width() as f32))
    });
    pixels.map(|(_, _, rgb)| Srgba::rgb_u8(rgb[0], rgb[1], rgb[2]).into()).collect()
}

#[test]
#[ignore = "needs a display"]
fn the_window_and_a_headless_bot_agree_and_the_screenshot_shows_the_match() {
    let _screen = screen();
    let table = Table::new(Some(Tick(600)));
    let mut client = table.join("--ticks 600 --json --screenshot match.png --rtt 80 --loss 2");
    let summary = client.finish().summary();
    assert!(matches!(table.opponent.wait_until_over(PATIENCE), Status::Finished(_)));
    assert_eq!(summary["crc"], format!("{:08x}", table.opponent.stats().crc));
    assert_eq!([&summary["seat"], &summary["checked_ticks"], &summary["desyncs"]], [1, 600, 0]);
    assert!(summary["rollbacks"].as_u64() > Some(0));

    let scene = scene(&client.file("match.png"), 0.0..1.0);
    let stone = scene.iter().filter(|it| it.saturation < 0.3 && it.value > 0.4).count();
    assert!(stone > scene.len() / 10, "only {stone} pixels show the stage");
    let on_stage = |seat: &usize| {
        table.component::<Body>(*seat).is_some_and(|it| it.position.y >= Fixed::ZERO)
    };
    let seats: Vec<usize> = (0..2).filter(on_stage).collect();
    assert!(!seats.is_empty());
    for seat in seats {
        let colored = |it: &&Hsva| {
            it.saturation > 0.5 && it.value > 0.5 && (it.hue - SEAT_HUES[seat]).abs() < 8.0
        };
        let pixels = scene.iter().filter(colored).count();
        assert!(pixels > 100, "only {pixels} pixels show seat {seat}");
    }
}

#[test]
#[ignore = "needs a display"]
fn a_host_plays_against_bots() {
    let _screen = screen();
    let mut client =
        Client::start("--host --bind 127.0.0.1:0 --bots 3 --autoplay --ticks 180 --json");
    let summary = client.finish().summary();
    assert_eq!([&summary["seat"], &summary["checked_ticks"], &summary["desyncs"]], [0, 180, 0]);
}

#[test]
#[ignore = "needs a display"]
fn a_relay_that_does_not_answer_exits_3_and_is_named() {
    let _screen = screen();
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    Client::start(&format!("--server {address}")).finish().assert_error(3, &address);
}

#[test]
#[ignore = "needs a display and xdotool"]
#[cfg(target_os = "linux")]
fn keys_move_the_fighter_and_escape_leaves() {
    fn xdotool(args: &[&str]) {
        let status = std::process::Command::new("xdotool").args(args).status();
        assert!(status.expect("xdotool is installed").success());
    }

    let _screen = screen();
    let table = Table::new(None);
    let mut client = table.join("--json");
    let start = wait_for("the fighter", || table.component::<Body>(1)).position;
    xdotool(&[
        "search",
        "--sync",
        "--onlyvisible",
        "--name",
        "^Retick Arena$",
        "windowfocus",
        "--sync",
    ]);

    // A busy machine can make a press late, so each is repeated until it shows.
    let press_until = |key: &str, shows: &dyn Fn() -> Option<bool>| {
        wait_for(key, || {
            xdotool(&["key", key]);
            shows()?.then_some(())
        });
    };
    press_until("space", &|| Some(table.component::<Body>(1)?.velocity.y > Fixed::ONE));
    press_until("j", &|| Some(table.component::<retick_arena::Attack>(1).is_some()));
    press_until("w", &|| Some(table.component::<Body>(1)?.position.z < start.z - Fixed::ONE));
    xdotool(&["key", "Escape"]);
    assert_eq!(client.finish().summary()["desyncs"], 0);
}
