//! The files of `format-samples/`, for tests.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../format-samples");

pub(crate) fn read(name: &str) -> Vec<u8> {
    fs::read(Path::new(FOLDER).join(name)).unwrap()
}

/// A copy that was written just now, so its match is young enough to resume.
pub(crate) fn data_folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    copy(&Path::new(FOLDER).join("data-folder-v1"), folder.path());
    folder
}

fn copy(from: &Path, to: &Path) {
    if !from.is_dir() {
        return fs::write(to, fs::read(from).unwrap()).unwrap();
    }
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}
