//! Reading `assets/`.

mod folders;
mod identity;
mod limits;
mod mistakes;
mod samples;

use std::fs;

use retick_arena::{Arena, AssetError};
use tempfile::TempDir;

/// A stage with as little as a stage needs.
const PIT: &str = r#"name = "Pit"
description = "Small."
look = "volcano"
spawn_points = [[-2, 0, 0], [2, 0, 0]]
item_points = [[0, 0, 0]]

[[platforms]]
top = [0, 0, 0]
shape.disc = { radius = 5 }
thickness = 1
"#;

fn built_in(name: &str) -> &'static str {
    retick_arena_assets::FILES.iter().find(|(known, _)| *known == name).unwrap().1
}

fn folder_with(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn load(name: &str, text: impl AsRef<[u8]>) -> Result<Arena, AssetError> {
    Arena::load(folder_with(&[(name, text)]))
}

/// A built-in file in which the first `key` has another value, whatever its value is today.
fn with_value(name: &str, key: &str, value: &str) -> String {
    let (text, start) = (built_in(name), format!("\n{key} = "));
    assert!(text.contains(&start), "{name} has no {key}");
    text.replacen(&start, &format!("{start}{value} # "), 1)
}
