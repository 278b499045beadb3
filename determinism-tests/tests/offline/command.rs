use std::process::Command;

use serde_json::Value;

/// The exit code, stdout and stderr.
fn check(line: &str) -> (Option<i32>, String, String) {
    let program = env!("CARGO_BIN_EXE_retick-check");
    let output = Command::new(program).args(line.split_whitespace()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[test]
fn synctest_prints_one_crc_for_one_seed() {
    let run = |line| {
        let (code, out, err) = check(line);
        assert_eq!(code, Some(0), "{err}");
        serde_json::from_str::<Value>(&out).unwrap()
    };
    let first = run("synctest --ticks 200 --json");
    assert_eq!((&first["ticks"], &first["first_mismatch"]), (&200.into(), &Value::Null));
    assert_eq!(run("--game arena synctest --ticks 200 --depth 3 --json"), first);
    assert_ne!(run("synctest --game arena --ticks 200 --seed 1 --json")["crc"], first["crc"]);
    assert!(check("synctest --ticks 200").1.contains(first["crc"].as_str().unwrap()));
}

#[test]
fn bad_usage_names_the_cause_and_exits_2() {
    for (line, cause) in [
        ("", "Usage"),
        ("synctest --game chess", "arena"),
        ("synctest --ticks 0", "1 or more"),
        ("synctest --depth 0", "--depth"),
        ("synctest --players 9", "2 to 8 players"),
    ] {
        let (code, _, err) = check(line);
        assert!(code == Some(2) && err.contains(cause), "{line}: {code:?} {err}");
    }
}
