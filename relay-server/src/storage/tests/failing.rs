use super::*;
use crate::limits::MAX_UNWRITTEN_BYTES;
use crate::storage::chores;

#[test]
fn a_full_disk_stops_that_recording_for_good_and_deletes_its_state() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, mut bench) = (folder.path(), Bench::new(folder.path()));
    let mut room = bench.begin("cut", b"head");
    assert_eq!(files(folder, ".state").len(), 1);
    bench.faults.is_full.store(true, Ordering::SeqCst);
    room.append(b"1234".to_vec());
    let _never = bench.begin("never", b"head");

    bench.faults.is_full.store(false, Ordering::SeqCst);
    room.append(b"after the gap".to_vec());
    room.save_state(b"new keys".to_vec());
    bench.writer.catch_up();
    assert_eq!(replay_of(folder, "cut").unwrap(), b"head12");
    assert_eq!((files(folder, "").len(), bench.storage.stats().recordings_stopped), (1, 2));
}

#[test]
fn a_state_that_cannot_be_replaced_is_deleted_until_it_can() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, mut bench) = (folder.path(), Bench::new(folder.path()));
    let mut room = bench.begin("room", b"head");
    for is_full in [true, false] {
        bench.faults.is_full.store(is_full, Ordering::SeqCst);
        room.save_state(b"new keys".to_vec());
        bench.writer.catch_up();
        assert_eq!(files(folder, ".state").is_empty(), is_full);
    }
}

#[test]
fn a_stalled_disk_ends_a_replay_without_a_gap_and_its_state_goes_ahead_of_the_queue() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut bench = Bench::new(folder);
    let mut room = bench.begin("stalled", b"head");
    let Bench { storage, writer, faults } = bench;
    let (stall, thread) = (lock(&faults.writes), writer.spawn().unwrap());
    let half = vec![1; MAX_UNWRITTEN_BYTES / 2];
    [&half[..], &half, b"after the gap"].iter().for_each(|piece| room.append(piece.to_vec()));
    wait_until(|| files(folder, ".state").is_empty());
    assert_eq!(replay_of(folder, "stalled").unwrap(), b"head");

    drop(stall);
    wait_until(|| storage.stats().unwritten_bytes == 0);
    drop(begin(&storage, "later", &half));
    assert_eq!(storage.stats().recordings_stopped, 1);
    drop((room, storage, thread));
    assert!(replay_of(folder, "stalled").unwrap() == [b"head", &half[..]].concat());
    assert!(replay_of(folder, "later").unwrap() == half);
}

#[test]
fn a_sync_that_hangs_holds_up_no_replay_and_no_state() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut bench = Bench::new(folder);
    let mut first = bench.begin("first", b"head");
    let Bench { storage, writer, faults } = bench;
    let (stall, _thread, storage) = (lock(&faults.syncs), writer.spawn().unwrap(), storage);
    let shared = storage.shared.clone();
    let syncing = std::thread::spawn(move || chores::sync(&shared));
    wait_until(|| faults.has_begun_sync.load(Ordering::SeqCst));

    first.close(true);
    let mut second = begin(&storage, "second", b"head");
    second.append(b" and more".to_vec());
    wait_until(|| replay_of(folder, "second").is_some_and(|bytes| bytes == b"head and more"));
    assert_eq!(files(folder, "-second.state").len(), 1);
    drop((stall, first));
    syncing.join().unwrap();
}
