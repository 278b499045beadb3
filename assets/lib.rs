//! The data files of Retick's reference game, as text.
//!
//! This is a crate because a package can embed only what lies in its own folder.

macro_rules! embedded {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!($name))),+] };
}

/// Each file's path within this folder, and its text.
pub const FILES: &[(&str, &str)] = embedded![
    "characters.toml",
    "equipment.toml",
    "items.toml",
    "moves.toml",
    "rules.toml",
    "stages/garden.toml",
    "stages/glacier.toml",
    "stages/volcano.toml",
    "styles.toml",
];
