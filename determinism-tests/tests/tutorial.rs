//! Holds `docs/your-game.md` against `games/boxes`, which is built and tested.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

const LINE_BUDGET: usize = 150;
const PROFILE: &str = "\n[profile.release]\noverflow-checks = true\n";

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The game's Rust, by its path in the project.
fn sources() -> BTreeMap<String, String> {
    let (mut found, mut pending) = (BTreeMap::new(), vec!["games/boxes".to_owned()]);
    while let Some(path) = pending.pop() {
        if let Ok(entries) = fs::read_dir(repository(&path)) {
            let names = entries.map(|entry| entry.unwrap().file_name());
            pending.extend(names.map(|name| format!("{path}/{}", name.display())));
        } else if path.ends_with(".rs") {
            found.insert(path["games/boxes/".len()..].to_owned(), read(&path));
        }
    }
    found
}

/// The page's blocks in `language`, joined by the file that each names after it, in the page's order.
fn quoted(language: &str) -> BTreeMap<String, String> {
    let (page, mut files) = (read("docs/your-game.md"), BTreeMap::<String, String>::new());
    for block in page.split("```").skip(1).step_by(2) {
        let (heading, text) = block.split_once('\n').unwrap();
        let Some(path) = heading.strip_prefix(language) else { continue };
        let file = files.entry(path.trim().to_owned()).or_default();
        if !file.is_empty() {
            file.push('\n');
        }
        file.push_str(text);
    }
    files
}

fn assert_same(path: &str, on_page: &str, expected: &str) {
    for (number, (on_page, expected)) in (1..).zip(on_page.lines().zip(expected.lines())) {
        assert_eq!(on_page, expected, "the page (left) differs from line {number} of {path}");
    }
    assert_eq!(on_page.lines().count(), expected.lines().count(), "the lines of {path}");
}

#[test]
fn the_page_has_all_the_code_and_no_other() {
    let (quoted, sources) = (quoted("rust"), sources());
    assert_eq!(Vec::from_iter(quoted.keys()), Vec::from_iter(sources.keys()));
    for (path, source) in &sources {
        assert_same(path, &quoted[path], source);
    }
}

#[test]
fn the_page_has_the_manifest_with_git_for_paths() {
    let (manifest, mut expected) = (&quoted("toml")["Cargo.toml"], String::new());
    for line in read("games/boxes/Cargo.toml").lines() {
        expected += &match line.split_once("path = \"../") {
            // The path, then the version.
            Some((start, rest)) => {
                format!("{start}git = \"RETICK_URL\"{}\n", rest.splitn(4, '"').last().unwrap())
            }
            None => format!("{line}\n"),
        };
    }
    // A member of our workspace cannot have a profile.
    let (start, rest) = manifest.split_once(PROFILE).expect("the page sets overflow-checks");
    assert_same("Cargo.toml", &format!("{start}{rest}"), &expected);
}

#[test]
fn the_bug_to_type_fits_the_rules() {
    let (rules, patch) = (&sources()["src/lib.rs"], &quoted("diff")["src/lib.rs"]);
    let before = patch.lines().filter(|line| !line.starts_with('+'));
    let before: String = before.map(|line| format!("{}\n", &line[1..])).collect();
    assert!(rules.contains(&before), "the rules do not have:\n{before}");
}

#[test]
fn the_game_is_within_its_lines() {
    let lines: usize = sources().values().map(|source| source.lines().count()).sum();
    assert!(lines < LINE_BUDGET, "it has {lines}");
    let claim = format!(" {lines} lines of Rust");
    assert!(read("docs/your-game.md").contains(&claim), "the page should say{claim}");
}
