use serde_json::Value;

use super::folder::Folder;

#[test]
fn synctest_prints_one_crc_for_one_seed_in_any_mode() {
    let folder = Folder::new();
    let first = folder.json(0, "synctest --ticks 200");
    assert_eq!((&first["ticks"], &first["first_mismatch"]), (&200.into(), &Value::Null));
    assert_eq!(folder.json(0, "--game arena synctest --ticks 200 --depth 3"), first);
    assert_eq!(folder.json(0, "synctest --ticks 200 --modes reload,rollback"), first);
    assert_ne!(folder.json(0, "synctest --game arena --ticks 200 --seed 1")["crc"], first["crc"]);
    folder.assert_prints(0, "synctest --ticks 200", first["crc"].as_str().unwrap());
    assert_eq!(folder.json(0, "record --ticks 200 --out a")["crc"], first["crc"]);
}

#[test]
fn bad_usage_names_the_cause_and_exits_2() {
    let folder = Folder::new();
    for (line, cause) in [
        ("", "Usage"),
        ("synctest --game chess", "arena"),
        ("synctest --ticks 0", "1 or more"),
        ("synctest --depth 0", "--depth"),
        ("synctest --modes often", "wrong-guess"),
        ("synctest --players 9", "2 to 8 players"),
        ("record", "--out"),
        ("record --players 9 --out a", "2 to 8 players"),
        ("record --out missing/a", "cannot write"),
        ("record --force --out .", "not a file"),
        ("verify", "<FILE>"),
        ("diff a", "<B>"),
    ] {
        folder.assert_refuses(line, cause);
    }
    assert!(!folder.path("a").exists());
}
