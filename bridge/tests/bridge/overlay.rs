//! The overlay's text, read without a window.

use std::time::Duration;

use bevy::prelude::*;
use retick::Tick;
use retick_bridge::{
    ClientStats, ConnectionState, Corner, Driver, Frame, LocalDriver, Notice, Overlay,
    OverlayPlugin, Session, SessionStatus,
};

use crate::game::{Marbles, Orders};
use crate::viewer::{Scripted, TICK, Viewer, marbles};

const REFRESH: Duration = Duration::from_millis(200);

/// Reports whatever network a test gives it.
struct Staged {
    script: Scripted,
    stats: ClientStats,
    status: SessionStatus,
    notices: Vec<Notice<Marbles>>,
}

impl Driver<Marbles> for Staged {
    fn frame(&mut self, elapsed: Duration, show: &mut dyn FnMut(Frame<'_, Marbles>)) {
        self.script.frame(elapsed, show);
    }

    fn poll_notice(&mut self) -> Option<Notice<Marbles>> {
        self.notices.pop()
    }

    fn status(&self) -> SessionStatus {
        self.status.clone()
    }

    fn stats(&self) -> Option<ClientStats> {
        Some(self.stats)
    }
}

fn with_overlay(plugin: OverlayPlugin) -> Viewer {
    let mut viewer = Viewer::new();
    viewer.add_plugins(plugin).init_resource::<ButtonInput<KeyCode>>();
    viewer
}

fn staged() -> Viewer {
    let mut stats = ClientStats::default();
    stats.rtt = Duration::from_millis(42);
    with_overlay(default()).showing(Staged {
        script: Scripted { simulation: marbles(1), confirmed: Tick::ZERO },
        stats,
        status: ConnectionState::Playing.into(),
        notices: Vec::new(),
    })
}

fn stage(viewer: &mut Viewer) -> &mut Staged {
    viewer.world_mut().resource_mut::<Session<Marbles>>().into_inner().driver_mut().unwrap()
}

/// The text beside `label`, and its colour.
fn row(viewer: &mut Viewer, label: &str) -> (String, Color) {
    let mut texts = viewer.world_mut().query::<(&Text, &ChildOf)>();
    let world = viewer.world();
    let (_, child_of) = texts.iter(world).find(|(text, _)| text.0 == label).expect(label);
    let value = world.entity(world.get::<Children>(child_of.parent()).unwrap()[1]);
    (value.get::<Text>().unwrap().0.clone(), value.get::<TextColor>().unwrap().0)
}

fn assert_rows(viewer: &mut Viewer, expected: &[(&str, &str)]) {
    for (label, value) in expected {
        assert_eq!(row(viewer, label).0, *value, "{label}");
    }
}

fn all_text(viewer: &mut Viewer) -> String {
    let mut texts = viewer.world_mut().query::<&Text>();
    texts.iter(viewer.world()).map(|text| text.0.as_str()).collect::<Vec<_>>().join("\n")
}

fn named(viewer: &mut Viewer, name: &str) -> Entity {
    let mut names = viewer.world_mut().query::<(Entity, &Name)>();
    names.iter(viewer.world()).find(|(_, found)| found.as_str() == name).unwrap().0
}

fn bars(viewer: &mut Viewer) -> Vec<Val> {
    let graph = named(viewer, "rollback graph");
    let bars = viewer.world().get::<Children>(graph).unwrap();
    bars.iter().map(|bar| viewer.world().get::<Node>(bar).unwrap().height).collect()
}

fn tap(viewer: &mut Viewer, key: KeyCode) {
    viewer.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(key);
    viewer.frame(Duration::ZERO);
    viewer.world_mut().resource_mut::<ButtonInput<KeyCode>>().reset_all();
}

#[test]
fn it_shows_each_figure_and_colours_the_bad_ones() {
    let mut viewer = staged();
    let fine = row(&mut viewer, "ping").1;
    let stats = &mut stage(&mut viewer).stats;
    (stats.rtt, stats.jitter) = (Duration::from_millis(300), Duration::from_millis(4));
    (stats.loss_up, stats.loss_down) = (0.05, 0.01);
    (stats.sent_bytes_per_second, stats.received_bytes_per_second) = (3_100, 12_400);
    (stats.input_delay, stats.late_inputs, stats.rollbacks) = (1, 3, 17);
    stats.relay_tick_time = Some(Duration::from_micros(250));
    viewer.frame(REFRESH);

    let expected = [
        ("state", "playing"),
        ("seat", "watching"),
        ("ping", "300 ms"),
        ("jitter", "4 ms"),
        ("loss up/down", "5 / 1 %"),
        ("traffic up/down", "3.1 / 12.4 kB/s"),
        ("input delay", "1 tick"),
        ("late inputs", "3"),
        ("relay tick", "0.25 ms"),
        ("rollbacks", "17"),
        ("desyncs", "0"),
    ];
    assert_rows(&mut viewer, &expected);
    let [good, bad, poor, late] =
        ["jitter", "ping", "loss up/down", "late inputs"].map(|label| row(&mut viewer, label).1);
    assert!(good == fine && bad != fine && poor != fine && poor != bad && late == poor);
}

#[test]
fn a_rollback_and_its_correction_stay_for_ten_seconds() {
    let mut viewer = staged();
    let step = |viewer: &mut Viewer, roll| {
        let inputs = retick::TickInputs::new(vec![Some(Orders { roll, ..default() })]);
        stage(viewer).script.simulation.step(&inputs);
    };
    (0..4).for_each(|_| step(&mut viewer, 0));
    viewer.frame(Duration::ZERO);
    stage(&mut viewer).script.simulation.rewind(Tick::ZERO).unwrap();
    [3, 0, 0, 0].into_iter().for_each(|roll| step(&mut viewer, roll));
    stage(&mut viewer).notices.push(Notice::Rewound { from: Tick(4), to: Tick::ZERO });
    viewer.frame(REFRESH);
    let expected =
        [("depth, 10 s", "4 ticks"), ("correction, 10 s", "3.00"), ("tick", "0 + 4 predicted")];
    assert_rows(&mut viewer, &expected);
    assert_eq!(bars(&mut viewer)[48..], [percent(0), percent(25)]);

    viewer.frame(REFRESH * 49);
    assert_eq!(bars(&mut viewer)[..2], [percent(25), percent(0)]);
    viewer.frame(REFRESH);
    assert_rows(&mut viewer, &[("depth, 10 s", "0 ticks"), ("correction, 10 s", "0.00")]);
}

#[test]
fn without_a_relay_the_link_has_no_figures() {
    let mut viewer = with_overlay(default());
    viewer.frame(REFRESH);
    assert_rows(&mut viewer, &[("state", "idle"), ("seat", "-"), ("tick", "-")]);

    let mut viewer = viewer.showing(LocalDriver::new(marbles(1), 0));
    viewer.frame(TICK * 7);
    let expected =
        [("state", "playing"), ("seat", "0"), ("tick", "7"), ("ping", "-"), ("agreed CRC", "-")];
    assert_rows(&mut viewer, &expected);
}

#[test]
fn a_failure_is_explained_in_letters_that_the_font_has() {
    let mut viewer = staged();
    let cause = format!("no caf\u{e9}\there{}", "!".repeat(1000));
    stage(&mut viewer).status = SessionStatus::new(ConnectionState::Failed, cause);
    viewer.frame(REFRESH);
    let text = all_text(&mut viewer);
    assert!(text.contains("no caf? here!") && text.contains("!...") && text.len() < 700, "{text}");
}

#[test]
fn its_key_toggles_it_and_hidden_it_has_no_entities() {
    let plugin = OverlayPlugin::default().hidden().toggle_key(KeyCode::Tab).corner(Corner::TopLeft);
    let mut viewer = with_overlay(plugin);
    let nodes =
        |viewer: &mut Viewer| viewer.world_mut().query::<&Node>().iter(viewer.world()).len();
    tap(&mut viewer, KeyCode::F3);
    assert_eq!(nodes(&mut viewer), 0);

    tap(&mut viewer, KeyCode::Tab);
    assert_rows(&mut viewer, &[("state", "idle")]);
    let panel = named(&mut viewer, "Retick overlay");
    let sides = |viewer: &Viewer| {
        let node = viewer.world().get::<Node>(panel).unwrap();
        [node.top, node.left, node.bottom, node.right].map(|side| side != Val::Auto)
    };
    assert_eq!(sides(&viewer), [true, true, false, false]);
    viewer.world_mut().resource_mut::<Overlay>().corner = Corner::BottomRight;
    viewer.frame(Duration::ZERO);
    assert_eq!(sides(&viewer), [false, false, true, true]);

    tap(&mut viewer, KeyCode::Tab);
    assert_eq!(nodes(&mut viewer), 0);
}

#[cfg(feature = "host")]
mod hosted {
    use std::time::Instant;

    use retick_bridge::{
        ClientOptions, NetworkStats, PlayerName, RelayDriver, RelayOptions, RoomRequest,
    };

    use super::*;

    fn hosting(plugin: OverlayPlugin) -> Viewer {
        let options = ClientOptions::new(PlayerName::new("ada").unwrap());
        let options = options.room(RoomRequest::default().seats(2).bots(1));
        with_overlay(plugin).showing(RelayDriver::host(Marbles, RelayOptions::in_memory(), options))
    }

    fn play_until(viewer: &mut Viewer, orders: Orders, is_done: impl Fn(&Viewer) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !is_done(viewer) {
            assert!(Instant::now() < deadline, "gave up waiting");
            std::thread::sleep(Duration::from_millis(5));
            viewer.submit(orders);
            viewer.frame(REFRESH);
        }
    }

    #[test]
    fn it_shows_the_crc_on_which_a_real_relay_agrees() {
        let mut viewer = hosting(default());
        let agreed = |viewer: &Viewer| viewer.world().resource::<NetworkStats>().agreed;
        play_until(&mut viewer, default(), |viewer| agreed(viewer).is_some());
        let agreed = agreed(&viewer).unwrap();
        let crc = format!("{:08x} at {}", agreed.crc, agreed.tick);
        assert_rows(&mut viewer, &[("agreed CRC", &crc), ("seat", "0"), ("desyncs", "0")]);
    }

    #[test]
    fn a_desync_found_while_hidden_is_shown_until_its_session_goes() {
        let mut viewer = hosting(OverlayPlugin::default().hidden());
        let haunted = Orders { haunt: true, ..default() };
        play_until(&mut viewer, haunted, |viewer| !viewer.seen().desyncs.is_empty());

        tap(&mut viewer, KeyCode::F3);
        let tick = viewer.seen().desyncs.last().unwrap().report.tick;
        let text = all_text(&mut viewer);
        assert!(text.contains(&format!("desync at tick {tick}\nJumps")), "{text}");
        assert_ne!(row(&mut viewer, "desyncs").1, row(&mut viewer, "rollbacks").1);

        viewer.world_mut().remove_resource::<Session<Marbles>>();
        viewer.frame(REFRESH);
        assert!(!all_text(&mut viewer).contains("desync at"));
    }
}
