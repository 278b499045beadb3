//! Reports and replays in the data folder. No file is ever replaced or deleted to make room.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use retick::Tick;
use retick::desync::Report;
use time::OffsetDateTime;

use crate::DataDir;

/// A data folder takes no more reports than this, unless a relay is told otherwise.
pub const MAX_REPORT_FILES: usize = 1000;
/// A data folder's reports take no more room than this, unless a relay is told otherwise.
pub const MAX_REPORT_FOLDER_BYTES: u64 = 256 << 20;

/// Keeps a file's name within every file system's limit.
const MAX_LABEL_CHARS: usize = 48;
const MAX_SAME_NAME_FILES: u32 = 10_000;

impl DataDir {
    /// Saves `report` in a new file under `reports/`, and returns its path. The name holds the
    /// time, whatever of `label` is safe on every system, and the tick.
    ///
    /// It fails at 1,000 reports or 256 MiB of them, until someone makes room.
    pub fn save_report(&self, label: &str, report: &Report) -> io::Result<PathBuf> {
        let (files, room) = (MAX_REPORT_FILES, MAX_REPORT_FOLDER_BYTES);
        self.save_report_bytes(label, report.tick, &report.to_bytes(), files, room)
    }

    /// [`save_report`](Self::save_report), for a caller that already has [`Report::to_bytes`],
    /// and caps of its own for the folder.
    #[doc(hidden)]
    pub fn save_report_bytes(
        &self,
        label: &str,
        tick: Tick,
        bytes: &[u8],
        max_files: usize,
        max_folder_bytes: u64,
    ) -> io::Result<PathBuf> {
        let folder = self.reports();
        let stem = format!("{}-tick-{}", stem(OffsetDateTime::now_utc(), label), tick.0);
        save_capped(&folder, &stem, bytes, (max_files, max_folder_bytes))
            .map_err(|error| within(&folder, &error))
    }

    /// How much room the saved reports take.
    #[doc(hidden)]
    pub fn report_bytes(&self) -> u64 {
        report_sizes(&self.reports()).map_or(0, |sizes| sizes.fold(0, u64::saturating_add))
    }

    fn reports(&self) -> PathBuf {
        self.path().join("reports")
    }

    /// The folder `replays/`, which may not exist yet.
    pub fn replays(&self) -> PathBuf {
        self.path().join("replays")
    }

    /// Creates a new, empty file in [`replays`](Self::replays), named as a report is.
    pub fn create_replay(&self, label: &str) -> io::Result<(File, PathBuf)> {
        let folder = self.replays();
        create(&folder, &stem(OffsetDateTime::now_utc(), label), "replay")
            .map_err(|error| within(&folder, &error))
    }
}

fn within(folder: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write in {}: {error}", folder.display()))
}

/// The time comes first, so names sort by it, and none is a device's name on Windows.
fn stem(time: OffsetDateTime, label: &str) -> String {
    let words = label.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty());
    let label = words.flat_map(|word| "-".chars().chain(word.chars())).take(MAX_LABEL_CHARS);
    let (year, month, day) = (time.year(), u8::from(time.month()), time.day());
    let (hour, minute, second) = time.to_hms();
    let label: String = label.collect();
    format!("{year}{month:02}{day:02}-{hour:02}{minute:02}{second:02}{label}")
}

fn create(folder: &Path, stem: &str, extension: &str) -> io::Result<(File, PathBuf)> {
    fs::create_dir_all(folder)?;
    let folder = std::path::absolute(folder)?;
    for number in 1..=MAX_SAME_NAME_FILES {
        let path = folder.join(match number {
            1 => format!("{stem}.{extension}"),
            _ => format!("{stem}.{number}.{extension}"),
        });
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return created.map(|file| (file, path)),
        }
    }
    Err(io::Error::new(ErrorKind::AlreadyExists, format!("every name like {stem} is taken")))
}

fn report_sizes(folder: &Path) -> io::Result<impl Iterator<Item = u64> + use<>> {
    let paths = fs::read_dir(folder)?.filter_map(|entry| Some(entry.ok()?.path()));
    Ok((paths.filter(|path| path.extension() == Some("report".as_ref())))
        .map(|path| path.metadata().map_or(0, |metadata| metadata.len())))
}

fn save_capped(
    folder: &Path,
    stem: &str,
    bytes: &[u8],
    (max_files, max_bytes): (usize, u64),
) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let sizes: Vec<u64> = report_sizes(folder)?.take(max_files).collect();
    let total = sizes.iter().fold(bytes.len() as u64, |total, &size| total.saturating_add(size));
    if sizes.len() == max_files || total > max_bytes {
        let cause = format!(
            "it takes at most {max_files} reports and {max_bytes} bytes. Move or delete some"
        );
        return Err(io::Error::new(ErrorKind::QuotaExceeded, cause));
    }
    let (mut file, path) = create(folder, stem, "report")?;
    let written = file.write_all(bytes);
    drop(file);
    if written.is_err() {
        // Part of a report cannot be opened.
        let _ = fs::remove_file(&path);
    }
    written.map(|()| path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn save(folder: &Path, stem: &str, bytes: &[u8]) -> io::Result<PathBuf> {
        save_capped(folder, stem, bytes, (MAX_REPORT_FILES, MAX_REPORT_FOLDER_BYTES))
    }

    #[test]
    fn any_label_makes_a_name_that_windows_takes() {
        let time = OffsetDateTime::from_unix_timestamp(1_709_251_199).unwrap();
        for (label, ending) in [
            ("red ann", "-red-ann"),
            ("../..\\C:*?\"<a>|", "-C-a"),
            ("NUL.txt. ", "-NUL-txt"),
            ("...", ""),
            ("🎲🎲", ""),
            ("名前", "-名前"),
        ] {
            assert_eq!(stem(time, label), format!("20240229-235959{ending}"));
        }
        assert!(stem(time, &"𝐀".repeat(500)).len() < 210);
    }

    #[test]
    fn a_taken_name_is_never_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let paths = [b"one", b"two"].map(|bytes| save(folder.path(), "a", bytes).unwrap());
        assert_eq!(paths.map(|path| fs::read(path).unwrap()), [b"one", b"two"]);
    }

    #[test]
    fn at_the_most_files_nothing_is_saved_or_deleted_until_room_is_made() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("notes.txt"), "not counted").unwrap();
        for number in 1..MAX_REPORT_FILES {
            File::create(folder.path().join(format!("{number}.report"))).unwrap();
        }
        let last = save(folder.path(), "a", b"fits").unwrap();
        let refusal = save(folder.path(), "b", b"too many").unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::QuotaExceeded);
        assert_eq!(folder.path().read_dir().unwrap().count(), MAX_REPORT_FILES + 1);
        fs::remove_file(last).unwrap();
        save(folder.path(), "b", b"fits again").unwrap();
    }

    #[test]
    fn a_report_that_would_pass_the_most_bytes_is_not_saved() {
        let folder = tempfile::tempdir().unwrap();
        let large = File::create(folder.path().join("large.report")).unwrap();
        large.set_len(MAX_REPORT_FOLDER_BYTES - 4).unwrap();
        let refusal = save(folder.path(), "a", b"12345").unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::QuotaExceeded);
        save(folder.path(), "a", b"1234").unwrap();
    }
}
