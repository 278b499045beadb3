//! The list of replays in a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

const MAX_LISTED_REPLAYS: usize = 200;

/// The title and the file of each, newest first: a relay begins their names with the time.
pub(super) fn list(folder: &Path) -> Result<Vec<(String, PathBuf)>, String> {
    let mut paths: Vec<_> = match fs::read_dir(folder) {
        Ok(entries) => entries.filter_map(|entry| Some(entry.ok()?.path())).collect(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(format!("cannot read {}: {error}", folder.display())),
    };
    paths.retain(|path| path.extension() == Some("replay".as_ref()));
    paths.sort_by(|a, b| b.cmp(a));
    let titled = |path: PathBuf| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        (dated(&stem).unwrap_or_else(|| stem.to_string()), path)
    };
    Ok(paths.into_iter().take(MAX_LISTED_REPLAYS).map(titled).collect())
}

fn dated(stem: &str) -> Option<String> {
    let (day, rest) = stem.split_once('-')?;
    let (time, room) = rest.split_once('-')?;
    let are_digits = |text: &str, n| text.len() == n && text.bytes().all(|it| it.is_ascii_digit());
    (are_digits(day, 8) && are_digits(time, 6)).then(|| {
        let (date, clock) = ([&day[..4], &day[4..6], &day[6..]], [&time[..2], &time[2..4]]);
        format!("{} {} UTC · {room}", date.join("-"), clock.join(":"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replays_are_listed_newest_first_by_their_dates() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(list(&folder.path().join("missing")), Ok(Vec::new()));
        let names = ["20260102-030405-a-b.replay", "20260301-120000-bots.replay", "1-é-2.replay"];
        for name in names.into_iter().chain(["notes.txt"]) {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let titles: Vec<_> = list(folder.path()).unwrap().into_iter().map(|it| it.0).collect();
        assert_eq!(titles, ["2026-03-01 12:00 UTC · bots", "2026-01-02 03:04 UTC · a-b", "1-é-2"]);
    }
}
