use super::*;
use crate::storage::folder::FILE_OVERHEAD_BYTES;

fn room_for(files: u64, delete_old_replays: bool) -> DiskLimits {
    let replay_folder_bytes = files * FILE_OVERHEAD_BYTES + 100;
    DiskLimits { replay_folder_bytes, delete_old_replays, ..DiskLimits::default() }
}

#[test]
fn a_full_folder_stops_recording_until_someone_makes_room() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, limits) = (folder.path(), room_for(2, false));
    let mut bench = Bench::with_limits(folder, limits);
    bench.record("old", &[b"head"]);
    let mut cut = bench.begin("cut", b"head");
    [&[1; 100][..], b"after the gap"].iter().for_each(|piece| cut.append(piece.to_vec()));
    bench.record("refused", &[b"head"]);
    assert!(files(folder, ".state").is_empty(), "a match that is not recorded is not resumed");
    let stats = bench.storage.stats();
    assert_eq!((stats.recordings_stopped, stats.replay_bytes), (2, 2 * FILE_OVERHEAD_BYTES + 8));

    fs::remove_file(&files(folder, "-old.replay")[0]).expect("the relay deletes nothing");
    bench.record("later", &[b"head"]);
    let found = ["cut", "refused", "later"].map(|room| replay_of(folder, room));
    assert_eq!(found, [Some(b"head".to_vec()), None, Some(b"head".to_vec())]);
}

#[test]
fn if_asked_it_deletes_the_oldest_finished_replay_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut neighbour = Bench::new(folder);
    let _live = neighbour.begin("live", b"head");
    neighbour.record("newer", &[b"head"]);
    neighbour.record("older", &[b"head"]);
    fs::write(folder.join("replays/notes.txt"), "mine").unwrap();
    for (hours, ending) in
        [(1, "newer.replay"), (2, "older.replay"), (3, "live.replay"), (4, "txt")]
    {
        make_older(&files(folder, ending)[0], Duration::from_secs(hours * 3600));
    }
    let kept = || ["live", "older", "newer"].map(|room| replay_of(folder, room).is_some());

    let mut bench = Bench::with_limits(folder, room_for(4, true));
    let _own = bench.begin("own", b"head");
    // The slack that it frees beyond its need takes one more.
    assert_eq!((kept(), bench.storage.stats().replays_deleted), ([true, false, false], 2));
    assert!(replay_of(folder, "own").is_some() && files(folder, "notes.txt").len() == 1);
    assert_eq!(bench.storage.stats().recordings_stopped, 0);
}

#[test]
fn it_deletes_by_age_and_not_in_vain() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut bench = Bench::with_limits(folder, room_for(4, true));
    bench.record("a-newer", &[b"head"]);
    bench.record("b-older", &[&[1; 40 << 10]]);
    make_older(&files(folder, "older.replay")[0], Duration::from_secs(60));
    bench.record("huge", &[b"head", &[1; 1 << 20]]);
    assert_eq!((bench.storage.stats().replays_deleted, files(folder, ".replay").len()), (0, 3));
    bench.record("next", &[b"head"]);
    let kept = ["a-newer", "b-older", "huge", "next"].map(|room| replay_of(folder, room).is_some());
    assert_eq!(kept, [true, false, true, true]);
}

#[test]
fn reports_stop_at_either_cap_and_are_counted() {
    let usual = DiskLimits::default();
    for limits in
        [DiskLimits { report_files: 2, ..usual }, DiskLimits { report_folder_bytes: 25, ..usual }]
    {
        let folder = tempfile::tempdir().unwrap();
        let mut bench = Bench::with_limits(folder.path(), limits);
        for _ in 0..3 {
            let (room, player) = ("../x".parse().unwrap(), "a/b".parse().unwrap());
            let (tick, bytes) = (retick::Tick(1), vec![0; 10]);
            assert!(
                bench.storage.offer(10, crate::storage::Task::Report { room, player, tick, bytes })
            );
        }
        bench.writer.catch_up();
        let stats = bench.storage.stats();
        assert_eq!((stats.report_bytes, stats.reports_refused), (20, 1));
        assert_eq!(folder.path().join("reports").read_dir().unwrap().count(), 2);
    }
}
