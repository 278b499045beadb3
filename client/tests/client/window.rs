//! Matches in the real window.

use std::net::UdpSocket;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::color::{Hsva, Srgba};
use bevy::image::{CompressedImageFormats, Image, ImageSampler, ImageType};
use retick::Tick;
use retick_arena::{Arena, Data};
use retick_connection::{ClientOptions, RoomRequest, Status};

use crate::program::{Client, PATIENCE};
use crate::table::Table;

/// The hues of seats 0 and 1.
const SEAT_HUES: [f32; 2] = [2.0, 215.0];

/// One window at a time has the keyboard and the processor.
pub(crate) fn screen() -> MutexGuard<'static, ()> {
    static SCREEN: Mutex<()> = Mutex::new(());
    SCREEN.lock().unwrap_or_else(PoisonError::into_inner)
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

#[track_caller]
fn assert_shows_seats(picture: &Path) {
    let scene = scene(picture, 0.0..0.8);
    let lit = scene.iter().filter(|it| it.value > 0.4).count();
    assert!(lit > scene.len() / 10, "only {lit} pixels show the stage");
    for hue in SEAT_HUES {
        let colored =
            |it: &&Hsva| it.saturation > 0.7 && it.value > 0.8 && (it.hue - hue).abs() < 4.0;
        let pixels = scene.iter().filter(colored).count();
        assert!(pixels > 30, "only {pixels} pixels have a seat's hue of {hue}");
    }
}

#[test]
#[ignore = "needs a display"]
fn the_window_and_a_headless_bot_agree_and_the_screenshot_shows_the_match() {
    let _screen = screen();
    let folder = tempfile::tempdir().unwrap();
    let stop = |options: ClientOptions| options.stop_at(Tick(360));
    let table = Table::with_bot(folder.path(), stop);
    let flags = "--autoplay --ticks 360 --json --screenshot match.png --rtt 80 --loss 2";
    let mut client = Client::start(&format!("--server {} {flags}", table.address()));
    let summary = client.finish().summary();
    assert!(matches!(table.opponent.wait_until_over(PATIENCE), Status::Finished(_)));
    assert_eq!(summary["crc"], format!("{:08x}", table.opponent.stats().crc));
    assert_eq!([&summary["seat"], &summary["checked_ticks"], &summary["desyncs"]], [1, 360, 0]);
    assert!(summary["rollbacks"].as_u64() > Some(0));
    assert_shows_seats(&client.file("match.png"));
}

#[test]
#[ignore = "needs a display"]
fn a_streamed_window_plays_beside_a_simulating_bot() {
    let _screen = screen();
    let folder = tempfile::tempdir().unwrap();
    let table = Table::with_bot(folder.path(), |options| options.stop_at(Tick(300)));
    let flags = "--stream --autoplay --ticks 300 --json --screenshot match.png --rtt 80 --loss 2";
    let mut client = Client::start(&format!("--server {} {flags}", table.address()));
    let summary = client.finish().summary();
    assert!(matches!(table.opponent.wait_until_over(PATIENCE), Status::Finished(_)));
    assert_eq!(summary["mode"], "stream");
    assert_eq!([&summary["seat"], &summary["last_tick"], &summary["desyncs"]], [1, 300, 0]);
    assert_shows_seats(&client.file("match.png"));
}

#[test]
#[ignore = "needs a display"]
fn a_host_plays_against_bots() {
    let _screen = screen();
    let mut client =
        Client::start("--host --bind 127.0.0.1:0 --bots 3 --autoplay --ticks 60 --json");
    let summary = client.finish().summary();
    assert_eq!([&summary["seat"], &summary["checked_ticks"], &summary["desyncs"]], [0, 60, 0]);
}

#[test]
#[ignore = "needs a display"]
fn a_relay_that_does_not_answer_exits_3_and_is_named() {
    let _screen = screen();
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    Client::start(&format!("--server {address} --transport quic --ticks 60"))
        .finish()
        .assert_error(3, &address);
}

#[test]
#[ignore = "needs a display"]
fn a_replay_with_data_of_its_own_is_shown_at_a_tick() {
    let _screen = screen();
    let folder = tempfile::tempdir().unwrap();
    let mut data = Data::clone(Arena::default().data());
    data.rules.round.countdown_ticks = 30;
    let table = Table::new(Arena::with_data(data), folder.path(), |options| {
        options.room(RoomRequest::default().bots(1)).stop_at(Tick(90))
    });
    assert!(matches!(table.opponent.wait_until_over(PATIENCE), Status::Finished(_)));
    let (path, replay) = table.into_replay(folder.path());

    let args = format!("--replay {} --ticks 80 --json --screenshot a.png", path.display());
    let mut client = Client::start(&args);
    let summary = client.finish().summary();
    assert_eq!(summary["last_tick"], 80);
    assert_eq!(summary["crc"], format!("{:08x}", replay.crc(Tick(80)).unwrap()));
    assert_shows_seats(&client.file("a.png"));

    let past_the_end = format!("--replay {} --ticks 999999", path.display());
    Client::without_display(&past_the_end).finish().assert_error(2, "not 999999");
}
