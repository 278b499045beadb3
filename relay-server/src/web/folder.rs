//! Which files of a folder a stranger may have.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

/// Files with these endings stop the relay at start, and are not served if they appear later.
const KEY_EXTENSIONS: [&str; 4] = ["key", "pem", "p12", "pfx"];
/// Windows has these in every folder, with any ending. `COM` and `LPT` come with one more character.
const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];

pub(super) struct Folder {
    /// With no link in it.
    root: PathBuf,
}

impl Folder {
    /// Fails if it holds a key, or one of `secrets`, which need not exist yet.
    pub(super) fn open<'a>(
        path: &Path,
        mut secrets: impl Iterator<Item = &'a Path>,
    ) -> Result<Self, String> {
        let root = path.canonicalize().map_err(|error| error.to_string())?;
        if !root.is_dir() {
            return Err("it is not a folder".to_owned());
        }
        let secret = match secrets.find(|secret| would_hold(&root, secret)) {
            Some(secret) => Some(secret.to_owned()),
            None => find_key(&root).map_err(|error| error.to_string())?,
        };
        match secret {
            Some(secret) => Err(format!(
                "it holds {}, which must stay secret. Serve a folder with only the game's files",
                secret.display()
            )),
            None => Ok(Self { root }),
        }
    }

    /// The plain file at `path`, whose names are parted by `/`.
    pub(super) fn file(&self, path: &str) -> Option<(File, Metadata)> {
        // Opening a pipe would block.
        let (path, _) = self.find(path).filter(|(_, found)| found.is_file())?;
        let file = File::open(path).ok()?;
        file.metadata().ok().map(|metadata| (file, metadata))
    }

    /// The same rules hold on every system, so that a folder which works on one works on all.
    fn find(&self, path: &str) -> Option<(PathBuf, Metadata)> {
        let (mut full, mut found) = (self.root.clone(), None);
        for name in path.split('/') {
            full.push(Some(name).filter(|name| is_public(name))?);
            let metadata = fs::symlink_metadata(&full).ok();
            found = Some(metadata.filter(|it| !it.is_symlink() && !is_marked_hidden(it))?);
        }
        // A system can know a file by other names than its own, such as `GIT~1` for `.git`.
        let real = full.canonicalize().ok()?;
        let mut names = real.strip_prefix(&self.root).ok()?.iter();
        names.all(|name| name.to_str().is_some_and(is_public)).then_some((real.clone(), found?))
    }
}

fn is_public(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && !name.ends_with(['.', ' '])
        && !name.contains(|c: char| c.is_control() || r#"\:*?"<>|"#.contains(c))
        && !is_device(name)
        && !is_key(name.as_ref())
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_uppercase();
    let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    DEVICES.contains(&&*stem)
        || number.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric))
}

fn is_key(name: &OsStr) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    KEY_EXTENSIONS.iter().any(|key| extension.eq_ignore_ascii_case(key))
}

#[cfg(windows)]
fn is_marked_hidden(metadata: &Metadata) -> bool {
    const FILE_ATTRIBUTE_HIDDEN: u32 = 2;
    std::os::windows::fs::MetadataExt::file_attributes(metadata) & FILE_ATTRIBUTE_HIDDEN != 0
}

#[cfg(not(windows))]
fn is_marked_hidden(_: &Metadata) -> bool {
    false
}

/// Goes by the part of `path` that exists.
fn would_hold(root: &Path, path: &Path) -> bool {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.ancestors().find_map(|part| part.canonicalize().ok());
    real.is_some_and(|real| real.starts_with(root))
}

/// Leaves out what is never served: hidden folders and links.
fn find_key(root: &Path) -> io::Result<Option<PathBuf>> {
    let mut folders = vec![fs::read_dir(root)?];
    while let Some(folder) = folders.last_mut() {
        let Some(entry) = folder.next().transpose()? else {
            folders.pop();
            continue;
        };
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        if kind.is_file() && is_key(&name) {
            return Ok(Some(entry.path()));
        } else if kind.is_dir() && name.to_str().is_some_and(is_public) {
            folders.extend(fs::read_dir(entry.path()));
        }
    }
    Ok(None)
}
