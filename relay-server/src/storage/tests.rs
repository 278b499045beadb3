use std::fs;
use std::path::Path;

use super::*;

fn storage(folder: &Path) -> (Storage, Writer) {
    // A thread that logs to nobody can turn a line off for the tests that read the log.
    let _ = tracing_subscriber::fmt().with_test_writer().try_init();
    Storage::new(DataDir::new(folder))
}

fn record(storage: &Storage, room: &str, pieces: &[&[u8]]) {
    let mut files = storage.for_room(room.parse().unwrap());
    pieces.iter().for_each(|piece| files.append(piece.to_vec()));
    files.close(true);
}

fn replay_of(folder: &Path, room: &str) -> Option<Vec<u8>> {
    let paths = fs::read_dir(folder.join("replays")).unwrap().map(|entry| entry.unwrap().path());
    let mut found =
        paths.filter(|path| path.to_string_lossy().ends_with(&format!("-{room}.replay")));
    found.next().map(|path| fs::read(path).unwrap())
}

#[test]
fn a_stalled_disk_ends_a_replay_without_a_gap_and_the_queue_recovers() {
    let folder = tempfile::tempdir().unwrap();
    let (storage, mut writer) = storage(folder.path());
    let half = vec![1; MAX_UNWRITTEN_BYTES / 2];
    record(&storage, "stalled", &[b"head", &half, &half, b"after the gap"]);
    (0..3).for_each(|_| assert!(writer.write_next()));
    assert_eq!(storage.shared.unwritten_bytes.load(Ordering::Relaxed), 0);
    record(&storage, "later", &[b"one", b"two"]);
    drop(storage);
    writer.run();
    assert!(replay_of(folder.path(), "stalled").unwrap() == [b"head", &half[..]].concat());
    assert_eq!(replay_of(folder.path(), "later").unwrap(), b"onetwo");
}

// Elsewhere, a file of this length would take its whole size on the disk.
#[cfg(unix)]
#[test]
fn a_full_folder_stops_recording_until_someone_makes_room() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("replays/old.replay");
    fs::create_dir(old.parent().unwrap()).unwrap();
    fs::File::create(&old)
        .unwrap()
        .set_len(crate::limits::MAX_REPLAY_FOLDER_BYTES - (160 << 10))
        .unwrap();
    let (storage, mut writer) = storage(folder.path());
    record(&storage, "cut", &[b"head", &[1; 40 << 10], b"after the gap"]);
    record(&storage, "refused", &[b"head"]);
    (0..6).for_each(|_| assert!(writer.write_next()));

    fs::remove_file(old).expect("the relay deletes nothing");
    record(&storage, "later", &[b"head"]);
    drop(storage);
    writer.run();
    let found = ["cut", "refused", "later"].map(|room| replay_of(folder.path(), room));
    assert_eq!(found, [Some(b"head".to_vec()), None, Some(b"head".to_vec())]);
}
