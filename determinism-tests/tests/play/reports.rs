use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use retick::desync::{Report, Side};
use retick_arena::Arena;
use serde_json::Value;

use crate::bench::{Bench, files_in};

/// A second, and as much again for ten debug clients on a loaded machine. The protocol's own tests
/// hold healing to the second, in virtual time.
const MAX_HEALING_TICKS: u64 = 120;

/// The tick of the snapshot that healed the client.
fn healed_at(log: &str) -> u64 {
    let line = log.lines().find(|line| line.contains("healed in")).expect(log);
    line.rsplit_once("from the relay's tick ").expect(line).1.trim().parse().expect(line)
}

/// In the words that `--plant` uses on stderr.
fn as_planted(report: &Value) -> String {
    let text = |key: &str| report[key].as_str().unwrap_or_else(|| panic!("no {key} in {report}"));
    let [system, component, field, relay, client] =
        ["system", "component", "field", "relay", "client"].map(text);
    let entity = report["entity"].as_str().map_or(String::new(), |it| format!("entity {it}, "));
    let (tick, dot) =
        (&report["tick"], if field.is_empty() || field.starts_with('[') { "" } else { "." });
    format!(
        "planted at tick {tick}: system {system}, {entity}{component}{dot}{field}: {client} in place of {relay}\n"
    )
}

#[test]
fn on_a_bad_network_the_report_names_what_was_planted_in_three_different_systems() {
    let mut bench = Bench::new();
    let pairs = [1, 2, 3, 4, 5].map(|seed| {
        let flags = format!("--room r{seed} --seed {seed} --ticks 480 --rtt 150 --loss 5 --json");
        (bench.play(&format!("{flags} --plant 300")), bench.play(&flags))
    });
    let mut systems = BTreeSet::new();
    for (planted, honest) in pairs {
        let ending = planted.exits(1).saying("desync at tick 300");
        let summary = ending.json();
        // A client goes on checking while it waits, so the count alone would miss a slow snapshot.
        let waited = healed_at(&ending.err) - 300;
        let skipped = 480 - summary["checked_ticks"].as_u64().unwrap();
        assert!(waited.max(skipped) <= MAX_HEALING_TICKS, "waited {waited}, skipped {skipped}");
        let [report] = &summary["reports"].as_array().unwrap()[..] else { panic!("{summary}") };
        let file = report["file"].as_str().unwrap();
        ending.saying(&as_planted(report)).saying(&format!("report saved: {file}"));
        assert_eq!(summary["crc"], honest.exits(0).json()["crc"]);

        let saved = Report::from_bytes(&fs::read(file).unwrap()).unwrap();
        let here = saved.reproduce(&Arc::new(Arena::default())).unwrap();
        assert!(here.agrees_with_relay && !here.agrees_with_client, "{here}");
        systems.insert(saved.system().unwrap().to_owned());
    }
    assert!(systems.len() >= 3, "{systems:?}");

    bench.relay = None;
    let relays = files_in(&bench.folder.path().join("relay/reports")).into_iter();
    let relays: Vec<_> =
        relays.map(|path| Report::from_bytes(&fs::read(path).unwrap()).unwrap()).collect();
    assert!(relays.len() == 5 && relays.iter().all(|report| report.saved_by == Side::Relay));
    assert_eq!(systems, relays.iter().map(|report| report.system().unwrap().to_owned()).collect());
}

#[test]
fn a_fault_in_the_last_tick_is_still_explained() {
    let bench = Bench::new();
    let (planted, _other) =
        (bench.play("--ticks 60 --plant 60 --rtt 80"), bench.play("--ticks 60"));
    let out = planted.exits(1).out;
    assert!(out.contains("cause: from the same state") && out.contains("report saved: "), "{out}");
}

#[test]
fn a_report_that_cannot_be_saved_is_still_told() {
    let bench = Bench::new();
    fs::write(bench.folder.path().join("reports"), "a file in the way").unwrap();
    let [planted, honest] =
        ["--plant 30", ""].map(|more| bench.play(&format!("--ticks 180 --json {more}")));
    let ending = planted.exits(1).saying("report not saved: cannot write in");
    let summary = ending.json();
    ending.saying(&as_planted(&summary["reports"][0]));
    assert_eq!(
        (&summary["reports"][0]["file"], &summary["crc"]),
        (&Value::Null, &honest.exits(0).json()["crc"])
    );
}
