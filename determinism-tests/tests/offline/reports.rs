//! `inspect` and `repro` on desync reports, as commands.

use std::sync::Arc;

use retick::Tick;
use retick_arena::Arena;
use retick_check::Planted;
use serde_json::json;

use super::broken::{BAD_TICK, Toy};
use super::folder::{Folder, report};

const TICK: Tick = Tick(90);

fn planted(seed: u64) -> Planted<Arena> {
    Planted::new(Arena::default(), TICK, seed)
}

#[test]
fn repro_says_with_whom_this_build_agrees() {
    let folder = Folder::new();
    for (report, code, verdict) in [
        (report(Arena::default(), planted(1).into(), TICK), 0, "relay"),
        (report(planted(1), Arena::default().into(), TICK), 1, "client"),
        (report(planted(1), planted(2).into(), TICK), 1, "neither"),
    ] {
        folder.write(verdict, report.to_bytes());
        assert_eq!(folder.json(code, &format!("repro {verdict}"))["agrees_with"], verdict);
    }
    folder.assert_prints(0, "repro relay", "this build agrees with the relay on tick 90");
}

#[test]
fn inspect_prints_a_report_with_what_was_planted() {
    let (folder, planted) = (Folder::new(), Arc::new(planted(1)));
    let report = report(Arena::default(), planted.clone(), TICK);
    folder.write("report", report.to_bytes());
    assert_eq!(folder.run(0, "inspect report").0, format!("{report}\n"));
    let (fault, object) = (planted.fault().unwrap(), folder.json(0, "inspect report"));
    assert_eq!(
        json!(["tick", "component", "field", "relay", "client", "system"].map(|key| &object[key])),
        json!([90, fault.type_name, fault.field, fault.right, fault.wrong, fault.system])
    );
}

#[test]
fn a_file_of_the_wrong_kind_or_game_is_refused_with_what_to_do() {
    let folder = Folder::new();
    folder.run(0, "record --ticks 5 --out replay");
    folder.write("toy", report(Toy::Honest, Toy::PaysMore.into(), BAD_TICK).to_bytes());
    let passed_on = report(Arena::default(), planted(1).into(), TICK).without_state();
    folder.write("copy", passed_on.to_bytes());
    folder.assert_prints(0, "inspect toy", "Purse.coins: relay 1, client 2");
    for (line, cause) in [
        ("repro toy", "of the game `toy`"),
        ("repro copy", "holds no state"),
        ("repro replay", "use `inspect` or `verify`"),
        ("verify toy", "use `inspect` or `repro`"),
        ("inspect toy --tick 3", "only a replay has ticks"),
    ] {
        folder.assert_refuses(line, cause);
    }
}
