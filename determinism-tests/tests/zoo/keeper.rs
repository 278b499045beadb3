//! Plays a game of the zoo in virtual time, and holds its report against the manual.

use std::sync::Arc;
use std::time::Duration;

use retick::Tick;
use retick::desync::{Cause, Report};
use retick_check::SyncTest;
use retick_protocol::rig::{ClientId, Conditions, Rig};
use retick_protocol::{ClientEvent, ClientOptions, Name, Predictor, RoomEvent, RoomRequest};

use super::game::Zoo;

const MANUAL: &str = include_str!("../../../docs/desyncs.md");
const LAST_TICK: Tick = Tick(600);
const PATIENCE: Duration = Duration::from_secs(60);
const WATCHED: &str = "ada";

pub(crate) struct Diagnosis {
    /// Of the game's section in the manual.
    pub(crate) heading: &'static str,
    /// `None` where it depends on chance, the platform or the audit's pace.
    pub(crate) tick: Option<Tick>,
    /// The component and the field.
    pub(crate) value: (&'static str, &'static str),
    pub(crate) system: &'static str,
    pub(crate) cause: Cause,
}

/// A relay and one player on the first machine's build, and the watched player on the second's.
fn play([relay, client]: [Zoo; 2]) -> (Rig<Zoo>, ClientId) {
    let mut rig = Rig::new(relay, 1).unwrap();
    let link = Conditions::default().rtt_ms(150).jitter_ms(20).loss_percent(5.0);
    let room = RoomRequest::default().seats(2).last_tick(LAST_TICK);
    let player = |name| ClientOptions::new(Name::new(name).unwrap()).room(room.clone());
    let key = Rig::<Zoo>::key_of(player(WATCHED).name());
    let predictor = Predictor::new(Arc::new(client), key, player(WATCHED)).unwrap();
    let watched = rig.add_predictor(predictor, link);
    rig.add(player("bob"), link);
    rig.run_until(PATIENCE, Rig::is_over).unwrap();
    (rig, watched)
}

#[track_caller]
pub(crate) fn assert_sound(builds: [Zoo; 2]) {
    let (rig, watched) = play(builds);
    let stats = rig[watched].predictor().stats();
    assert_eq!((stats.desyncs, stats.checked_ticks), (0, LAST_TICK.0));
    assert!(stats.rollbacks > 0);
    let is_alarm = |event: &&RoomEvent<_>| {
        matches!(event, RoomEvent::Desync { .. } | RoomEvent::Untracked { .. })
    };
    assert_eq!(rig.room_events().iter().find(is_alarm), None);
    SyncTest::new(builds[1]).ticks(100).assert();
}

#[track_caller]
pub(crate) fn assert_caught(builds: [Zoo; 2], expected: &Diagnosis) {
    let (rig, watched) = play(builds);
    let clients = rig[watched].events().iter().find_map(|event| match event {
        ClientEvent::Report(report) => Some(report),
        _ => None,
    });
    let relays = rig.room_events().iter().find_map(|event| match event {
        RoomEvent::Report { name, report, .. } if name.as_str() == WATCHED => Some(report),
        _ => None,
    });
    let reports = [clients.expect("the client has a report"), relays.expect("so has the relay")];
    println!("### {}\n{}", expected.heading, reports[0]);
    for report in reports {
        assert_names(report, expected);
        let stable = |text: &str| stable_parts(text, expected.tick.is_some());
        let shown = shown_report(expected.heading);
        assert_eq!(stable(&report.to_string()), stable(shown), "the manual is out of date");
    }
}

#[track_caller]
fn assert_names(report: &Report, expected: &Diagnosis) {
    let [finding] = &report.findings[..] else { panic!("not one finding:\n{report}") };
    assert_eq!(
        ((&*finding.component, &*finding.field), report.system(), report.cause),
        (expected.value, Some(expected.system), expected.cause),
        "\n{report}"
    );
    assert!(finding.entity.is_some(), "{report}");
    assert!(finding.field.is_empty() || finding.relay != finding.client, "{report}");
    assert!(expected.tick.is_none_or(|tick| tick == report.tick), "{report}");
}

fn shown_report(heading: &str) -> &'static str {
    let (_, section) = MANUAL.split_once(&format!("### {heading}")).expect("a section");
    let (_, block) = section.split_once("```text").expect("a report");
    block.split_once("```").expect("its end").0.trim()
}

/// Each line, without the CRCs, the values and the build.
fn stable_parts(report: &str, with_tick: bool) -> Vec<String> {
    let mut cuts = vec![": relay ", "both builds:"];
    cuts.extend((!with_tick).then_some(" at tick "));
    let cut = |line: &str| {
        let end = cuts.iter().filter_map(|cut| line.find(cut)).min();
        line[..end.unwrap_or(line.len())].to_owned()
    };
    report.lines().map(cut).collect()
}
