use std::panic::catch_unwind;
use std::path::Path;
use std::thread;

use retick::Tick;
use retick_arena::Arena;
use retick_check::{Across, MachineVerdict, Planted};
use serde_json::{Value, json};

use crate::bench::{Bench, Client, arena};

/// Machines `a`, `b` and `c`, which arrive in that order.
fn three(bench: &Bench, flags: [&str; 3]) -> [Client; 3] {
    [0, 1, 2].map(|place| {
        let (name, flags) = (["a", "b", "c"][place], flags[place]);
        bench
            .across(&format!("--machines 3 --ticks 120 --name {name} {flags}"))
            .once_it_logs("joined")
    })
}

#[track_caller]
fn assert_row(table: &str, machine: &str, verdict: &str) {
    let is_it = |row: &str| {
        row.starts_with(&format!("{machine} ")) && row.ends_with(&format!("  {verdict}"))
    };
    assert!(table.lines().any(is_it), "{table}");
}

#[test]
fn machines_that_agree_all_print_one_table_and_exit_0() {
    let bench = Bench::new();
    let [a, b, c] = three(&bench, ["", "--rtt 150 --loss 5", "--json"]);
    let table = a.exits(0).saying("3 of 3 machines are here: a, b, c").out;
    assert_eq!(table, b.exits(0).out);
    ["relay", "a", "b", "c"].iter().for_each(|machine| assert_row(&table, machine, "agrees"));
    assert!(table.contains(std::env::consts::OS) && table.contains(std::env::consts::ARCH));
    let result = c.exits(0).json();
    assert_eq!(
        (&result["agree"], &result["groups"]),
        (&json!(true), &json!([["relay", "a", "b", "c"]]))
    );
    assert!(
        table.contains(&format!("tick 120: CRC {}", result["crc"].as_str().unwrap())),
        "{table}"
    );
}

#[test]
fn a_broken_machine_is_named_with_its_report_and_all_exit_1() {
    let bench = Bench::new();
    // The others have long finished when this one finds its fault.
    let [a, b, c] = three(&bench, ["", "--plant 120 --rtt 300 --json", "--json"]);
    let table = a.exits(1).out;
    assert_row(&table, "b", "differs at tick 120");
    ["relay", "a", "c"].iter().for_each(|machine| assert_row(&table, machine, "agrees"));
    assert!(table.contains("b is the odd one out") && table.contains("each other: relay, a, c"));

    let (broken, other) = (b.exits(1), c.exits(1).json());
    let (own, told) = (&broken.json()["machines"][2]["report"], &other["machines"][2]["report"]);
    let system = format!("system {}", told["system"].as_str().unwrap());
    assert!(
        table.contains(&system) && broken.err.contains(&format!("planted at tick 120: {system},"))
    );
    assert!(Path::new(own["file"].as_str().unwrap()).is_file() && told["file"].is_null());
    assert_eq!(other["odd_one_out"], "b");
}

#[test]
fn a_broken_relay_is_the_odd_one_out() {
    let bench = Bench::with_game(Planted::new(Arena::default(), Tick(40), 1));
    let [a, b, c] = three(&bench, ["", "--json", ""]);
    let table = a.exits(1).out;
    assert_row(&table, "relay", "differs at tick 40");
    assert_row(&table, "c", "agrees with all but the relay");
    assert!(table.contains("The relay is the odd one out"), "{table}");
    assert_eq!(b.exits(1).json()["groups"], json!([["relay"], ["a", "b", "c"]]));
    c.exits(1);
}

#[test]
fn machines_with_different_faults_do_not_agree_with_each_other() {
    let bench = Bench::new();
    // At this tick, whatever the inputs, these seeds alter different fields.
    for machine in
        three(&bench, ["--json", "--plant 2 --seed 1 --json", "--plant 2 --seed 9 --json"])
    {
        let result = machine.exits(1).json();
        assert_eq!(result["groups"], json!([["relay", "a"], ["b"], ["c"]]));
        assert_eq!(result["odd_one_out"], Value::Null);
    }
}

#[test]
fn when_one_never_arrives_the_others_say_who_did_and_exit_3() {
    let bench = Bench::new();
    let _patient =
        bench.across("--machines 3 --name a").once_it_logs("1 of 3 machines are here: a");
    let table = bench.across("--machines 3 --name b --timeout 2").exits(3).out;
    ["a", "b"].iter().for_each(|machine| assert_row(&table, machine, "arrived"));
    assert!(table.contains("1 of 3 machines never arrived"), "{table}");
}

#[test]
fn a_machine_that_gave_up_and_is_run_again_counts_once() {
    let bench = Bench::new();
    let flags = "--machines 3 --ticks 30 --json";
    let first = bench.across(flags).once_it_logs("joined");
    bench.across(&format!("{flags} --timeout 1")).exits(3);
    bench.across("--machines 2").exits(2).saying("opened for 3 machines, not 2");
    let [second, third] =
        [flags, "--machines 3 --ticks 50 --json"].map(|flags| bench.across(flags));
    let result = first.exits(0).json();
    assert_eq!(result, second.exits(0).json());
    assert_eq!(result, third.exits(0).saying("the match had 30 ticks").json());
    assert_eq!(result["machines"].as_array().unwrap().len(), 4);
}

#[cfg(unix)]
#[test]
fn a_machine_that_leaves_in_mid_match_gets_no_verdict_and_the_other_exits_3() {
    let bench = Bench::new();
    let [stays, goes] =
        ["a", "b"].map(|name| bench.across(&format!("--machines 2 --ticks 300 --name {name}")));
    let goes = goes.once_it_logs("the match is running");
    goes.interrupt();
    goes.exits(130);
    let table = stays.exits(3).out;
    assert_row(&table, "a", "agrees");
    assert_row(&table, "b", "left early");
}

#[cfg(unix)]
#[test]
fn a_machine_that_takes_a_seat_in_mid_match_shows_its_count_and_all_exit_3() {
    // The leaver itself comes back, or another machine does.
    for successor in ["b", "c"] {
        let bench = Bench::new();
        let start = |name| bench.across(&format!("--machines 2 --ticks 420 --name {name}"));
        let (stays, goes) = (start("a"), start("b").once_it_logs("the match is running"));
        bench.wait_for_tick(10);
        goes.interrupt();
        goes.exits(130);
        let late = bench.across(&format!("--machines 2 --name {successor} --json")).exits(3).json();
        let mut rows = late["machines"].as_array().unwrap().iter();
        let row = rows.find(|row| row["machine"] == successor).unwrap();
        assert_eq!(row["verdict"], "incomplete", "{late}");
        let table = stays.exits(3).out;
        assert_row(&table, "a", "agrees");
        assert_row(&table, successor, &format!("checked {} of 420 ticks", row["checked_ticks"]));
        if successor == "c" {
            assert_row(&table, "b", "left early");
        }
    }
}

#[test]
fn the_relay_is_undecided_against_one_machine_or_two_with_unrelated_faults() {
    let bench = Bench::new();
    let machines = [
        "--machines 1 --room alone --plant 60",
        "--machines 2 --plant 20",
        "--machines 2 --plant 40",
    ];
    for machine in machines.map(|flags| bench.across(&format!("--ticks 90 {flags}"))) {
        let table = machine.exits(1).out;
        assert_row(&table, "relay", "undecided");
        assert!(!table.contains("odd one out"), "{table}");
    }
}

#[test]
fn bad_flags_name_the_cause_and_exit_2() {
    let bench = Bench::new();
    for (flags, cause) in [
        ("", "--machines"),
        ("--machines 0", "--machines"),
        ("--machines 9", "1 to 8 machines"),
        ("--machines 3 --players 2", "no seat"),
        ("--machines 2 --timeout 0", "--timeout"),
        ("--machines 2 --spectate", "leave out --spectate"),
        ("--machines 2 --plant 601", "would never run"),
    ] {
        bench.across(flags).exits(2).saying(cause);
    }
}

#[test]
fn a_game_s_own_test_passes_alone_and_panics_with_the_table_beside_a_broken_machine() {
    let bench = Bench::new();
    let (address, folder) = (bench.address, bench.folder.path());
    let sound = |machines| Across::new(arena(), address, machines).ticks(60).data_dir(folder);
    assert_eq!(sound(1).assert().machines.len(), 2);

    let planted = Planted::new(Arena::default(), Tick(20), 1);
    let broken =
        Across::new(planted, address, 2).ticks(60).data_dir(folder).name("broken".parse().unwrap());
    thread::scope(|scope| {
        let broken = scope.spawn(|| broken.run().unwrap());
        let panic = catch_unwind(|| sound(2).assert()).unwrap_err();
        assert_row(panic.downcast_ref::<String>().unwrap(), "broken", "differs at tick 20");
        let verdict = broken.join().unwrap().odd_one_out().unwrap().verdict;
        assert_eq!(verdict, MachineVerdict::Differs(Some(Tick(20))));
    });
}
