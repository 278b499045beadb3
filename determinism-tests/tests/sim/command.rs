//! The command line.

use std::process::{Command, Output};

fn sim(args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_retick-check")).arg("sim").args(args).output().unwrap()
}

#[test]
fn json_gives_the_counts_and_the_speed() {
    let output = sim(&["--seeds", "3..=4", "--ticks", "200", "--json"]);
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(result["seeds"], 2);
    assert_eq!(result["failures"], serde_json::json!([]));
    assert!(result["ticks"].as_u64().unwrap() >= 400);
    assert!(result["faults"]["lost_datagrams"].as_u64().unwrap() > 0);
    assert!(result["speed"].as_f64().unwrap() > 0.0);
}

#[test]
fn seeds_that_name_no_match_are_bad_usage() {
    for (seeds, cause) in [("5..5", "holds no seed"), ("9..2", "holds no seed"), ("a..", "0..100")]
    {
        let output = sim(&["--seeds", seeds]);
        assert_eq!(output.status.code(), Some(2), "{seeds}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}
