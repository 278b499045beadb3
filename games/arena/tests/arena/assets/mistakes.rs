use super::{PIT, built_in, load, with_value};

const STAGE: &str = "stages/pit.toml";
const STYLE: &str = "[plain]\nname = 'Plain'\ndescription = ''\n";

#[track_caller]
fn assert_blames(file: &str, text: &str, key: &str, cause: &str) -> Option<usize> {
    let error = load(file, text).expect_err(text);
    let message = error.to_string();
    assert!(error.file().ends_with(file), "{message}");
    assert_eq!(error.key().unwrap_or_default(), key, "{message}");
    assert!(message.contains(key) && message.contains(cause), "{message}");
    error.line()
}

#[test]
fn a_mistake_in_a_stage_names_its_key_and_line() {
    let (thick, shape) = ("thickness = 1", "shape.disc = { radius = 5 }");
    let thickness = "platforms[0].thickness";
    for (right, wrong, key, line, cause) in [
        (thick, "thickness = 1,5", "", 10, "in `thickness = 1,5`"),
        (thick, "thickness =\u{a0}1", "", 10, r"in `thickness =\u{a0}1`"),
        (thick, "thickness = 1\nthickness = 2", "", 11, "duplicate key"),
        (thick, "thicknes = 1", "platforms[0].thicknes", 10, "keys are top, shape, thickness"),
        (thick, "", thickness, 7, "this key is missing"),
        (thick, "thickness = '1'", thickness, 10, "a number, not the text \"1\""),
        (thick, "thickness = 0", thickness, 10, "from 0.05 to 100, not 0"),
        (thick, "thickness = 1e30", thickness, 10, "nearer to 0"),
        (thick, "thickness = nan", thickness, 10, "not nan"),
        (thick, "thickness = 1\nfloating = 1", "platforms[0].floating", 11, "true or false"),
        (shape, "shape.ring = { radius = 5 }", "platforms[0].shape", 9, "one of disc, box"),
        (shape, "shape = 'disc'", "platforms[0].shape", 9, "needs its values"),
        (shape, "shape.disc = {}", "platforms[0].shape.disc.radius", 9, "missing"),
        ("top = [0, 0, 0]", "top = [0, 0]", "platforms[0].top", 8, "list of 3, not a list of 2"),
        ("top = [0, 0, 0]", "top = [0, -100, 0]", "platforms[0].top[1]", 8, "above the ring-out"),
        ("[2, 0, 0]", "[6, 0, 0]", "spawn_points[1]", 4, "no platform"),
        ("[2, 0, 0]", "[2, 0, 101]", "spawn_points[1][2]", 4, "from -100 to 100"),
        ("[[0, 0, 0]]", "[]", "item_points", 5, "from 1 to 32 entries, not 0"),
        ("\"Pit\"", "\"Garden\"", "name", 1, "another one is called \"Garden\""),
        ("\"Pit\"", "\"\\u001b[2J\"", "name", 1, "one line"),
        ("look =", "id = 'hole'\nlook =", "id", 3, "leave this key out"),
    ] {
        assert_eq!(
            assert_blames(STAGE, &PIT.replace(right, wrong), key, cause),
            Some(line),
            "{wrong}"
        );
    }
}

#[test]
fn a_mistake_in_any_other_file_names_its_key() {
    for (file, key, value, path, cause) in [
        ("rules.toml", "gravity", "0", "motion.gravity", "from 1 to 200, not 0"),
        ("rules.toml", "full", "0", "meter.full", "from 1 to"),
        ("rules.toml", "charge_ticks", "1.5", "heavy.charge_ticks", "a whole number"),
        ("rules.toml", "charge_ticks", "-1", "heavy.charge_ticks", "a whole number"),
        ("characters.toml", "weight", "0", "bee.weight", "from 0.1 to 10"),
        ("characters.toml", "light", "[]", "bee.light", "from 1 to 8 entries"),
        ("characters.toml", "light", "['poke']", "bee.light[0]", "no \"poke\" in moves.toml"),
        ("characters.toml", "heavy", "3", "bee.heavy", "text in quotes"),
        ("moves.toml", "active_ticks", "0", "bee_jab.active_ticks", "from 1 to 600"),
        ("items.toml", "frequency", "0", "apple.frequency", "from 1 to 100"),
        ("equipment.toml", "factors", "{ speed = 9 }", "boots.factors.speed", "from 0.25 to 4"),
    ] {
        assert!(assert_blames(file, &with_value(file, key, value), path, cause).is_some());
    }
}

#[test]
fn a_part_must_fit_in_its_move() {
    let with_parts = |parts: &str| {
        let timing = "startup_ticks = 1\nactive_ticks = 4\nrecovery_ticks = 1";
        let moves = built_in("moves.toml");
        format!("{moves}\n[hop]\nname = 'Hop'\npose = 'leap'\n{timing}\nparts = [{parts}]")
    };
    let part = |timing| format!("{{ {timing}, effect.lunge.speed = 1 }},");
    load("moves.toml", with_parts(&part("at = 1, ticks = 3").repeat(8))).unwrap();
    for (parts, key, cause) in [
        (part("at = 4"), "hop.parts[0].at", "less than active_ticks"),
        (part("at = 2, ticks = 3"), "hop.parts[0].ticks", "from 1 to 2"),
        (part("at = 0").repeat(9), "hop.parts", "from 1 to 8 entries, not 9"),
    ] {
        assert_blames("moves.toml", &with_parts(&parts), key, cause);
    }
}

#[test]
fn a_list_needs_an_entry_has_room_for_64_and_holds_none_twice() {
    let numbered = |at| STYLE.replace("lain", &format!("{at:03}"));
    let many = |count| String::from_iter((0..count).map(numbered));
    assert_eq!(load("styles.toml", many(64)).unwrap().data().styles.len(), 64);
    for (text, key, cause) in [
        (String::new(), "", "at least one table"),
        (many(300), "p064", "at most 64"),
        (STYLE.repeat(2), "", "duplicate key, in `[plain]`"),
        (STYLE.to_owned() + &STYLE.replace("plain", "same"), "same.name", "another one"),
        (STYLE.replace("plain", "Plain"), "Plain", "a-z, 0-9"),
        (STYLE.replace("[plain]", "[[plain]]"), "plain", "a table, not a list"),
    ] {
        assert_blames("styles.toml", &text, key, cause);
    }
}

#[test]
fn a_move_that_a_built_in_file_misses_is_blamed_on_that_file() {
    let error = load("moves.toml", built_in("moves.toml").replace("bee_jab", "poke")).unwrap_err();
    assert!(error.file().starts_with("(built in)"), "{error}");
    assert_eq!(error.key(), Some("bee.light[0]"));
}
