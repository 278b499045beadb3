//! Which files there are, and their text.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::error::AssetError;

const MAX_FILE_BYTES: u64 = 256 << 10;
/// Of all kinds, so that the wrong folder is not read to its end.
const MAX_FOLDER_FILES: usize = 256;
const STAGES: &str = "stages/";
const EXTENSION: &str = ".toml";

pub(super) const RULES: &str = "rules.toml";
pub(super) const MOVES: &str = "moves.toml";
pub(super) const CHARACTERS: &str = "characters.toml";
pub(super) const STYLES: &str = "styles.toml";
pub(super) const EQUIPMENT: &str = "equipment.toml";
pub(super) const ITEMS: &str = "items.toml";

pub(super) struct File {
    /// As errors name it.
    pub(super) path: PathBuf,
    pub(super) text: String,
}

/// By names such as `moves.toml` and `stages/hive.toml`.
pub(super) type Files = BTreeMap<String, File>;

pub(super) fn stage_file(id: &str) -> String {
    format!("{STAGES}{id}{EXTENSION}")
}

pub(super) fn stage_id(file: &str) -> Option<&str> {
    file.strip_prefix(STAGES)?.strip_suffix(EXTENSION)
}

pub(super) fn built_in() -> Files {
    let file = |&(name, text): &(&str, &str)| {
        (name.to_owned(), File { path: Path::new("(built in)").join(name), text: text.to_owned() })
    };
    retick_arena_assets::FILES.iter().map(file).collect()
}

/// The built-in files, with those of `folder` in their place or beside them.
pub(super) fn overlaid(folder: &Path) -> Result<Files, AssetError> {
    let mut files = built_in();
    let known = Vec::from_iter(files.keys().filter(|name| !name.starts_with(STAGES)).cloned());
    let expected = format!("the files are {} and {STAGES}ID{EXTENSION}", known.join(", "));
    let stray =
        |path: &Path| AssetError::of_file(path, format!("no asset has this name; {expected}"));
    let mut found = Vec::new();
    for (name, path) in list(folder)? {
        if known.contains(&name) {
            found.push((name, path));
        } else if STAGES.strip_suffix('/') == Some(&name) {
            for (name, path) in list(&path)? {
                if !name.ends_with(EXTENSION) {
                    return Err(stray(&path));
                }
                found.push((format!("{STAGES}{name}"), path));
            }
        } else {
            return Err(stray(&path));
        }
    }
    if found.is_empty() {
        return Err(AssetError::of_file(folder, format!("it holds no assets; {expected}")));
    }
    for (name, path) in found {
        let text = read(&path).map_err(|problem| AssetError::of_file(&path, problem))?;
        files.insert(name, File { path, text });
    }
    Ok(files)
}

/// What a folder holds that is meant for the game, in order of name.
fn list(folder: &Path) -> Result<BTreeMap<String, PathBuf>, AssetError> {
    let unreadable =
        |cause| AssetError::of_file(folder, format!("cannot read the folder: {cause}"));
    let mut entries = BTreeMap::new();
    for entry in fs::read_dir(folder).map_err(unreadable)?.take(MAX_FOLDER_FILES + 1) {
        let entry = entry.map_err(unreadable)?;
        entries.insert(entry.file_name().to_string_lossy().into_owned(), entry.path());
    }
    if entries.len() > MAX_FOLDER_FILES {
        let problem = format!("it holds more than {MAX_FOLDER_FILES} files");
        return Err(AssetError::of_file(folder, problem));
    }
    entries.retain(|name, _| !is_bystander(name));
    Ok(entries)
}

/// Notes, what editors and file managers leave, and the crate that embeds the built-in folder.
fn is_bystander(name: &str) -> bool {
    let name = name.to_lowercase();
    [".", "#", "readme", "license", "cargo."].iter().any(|start| name.starts_with(start))
        || ["~", ".bak", ".md", ".rs"].iter().any(|end| name.ends_with(end))
        || ["thumbs.db", "desktop.ini"].contains(&name.as_str())
}

fn read(path: &Path) -> Result<String, String> {
    let unreadable = |cause| format!("cannot read it: {cause}");
    // Opening a pipe would wait for ever.
    if !fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err("it is not a file".to_owned());
    }
    let mut bytes = Vec::new();
    let file = fs::File::open(path).map_err(unreadable)?;
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(format!("it is larger than {} KiB", MAX_FILE_BYTES >> 10));
    }
    String::from_utf8(bytes).map_err(|_| "it is not UTF-8 text; save it as UTF-8".to_owned())
}
