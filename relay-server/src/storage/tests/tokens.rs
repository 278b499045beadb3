use super::*;
use crate::storage::tokens::GROWTH_SLOTS;

fn entries(folder: &Path, now_unix_s: u64) -> Vec<Vec<u8>> {
    let (_, mut entries) = Bench::new(folder).storage.spent_tokens(now_unix_s).unwrap();
    entries.sort();
    entries
}

#[test]
fn a_token_is_kept_from_the_moment_it_is_recorded_until_it_expires() {
    let folder = tempfile::tempdir().unwrap();
    let (mut spent, found) = Bench::new(folder.path()).storage.spent_tokens(100).unwrap();
    assert!(found.is_empty());
    spent.record(100, 200, b"early").unwrap();
    spent.record(100, 300, &[b'z'; 112]).unwrap();
    assert!(spent.record(100, 300, &[0; 113]).is_err());
    drop(spent);
    assert_eq!(entries(folder.path(), 200), [&b"early"[..], &[b'z'; 112]]);
    assert_eq!(entries(folder.path(), 201), [[b'z'; 112]]);
}

#[test]
fn on_a_full_disk_tokens_are_refused_only_while_every_reserved_slot_is_needed() {
    let folder = tempfile::tempdir().unwrap();
    let bench = Bench::new(folder.path());
    let (mut spent, _) = bench.storage.spent_tokens(100).unwrap();
    bench.faults.is_full.store(true, Ordering::SeqCst);
    (0..GROWTH_SLOTS).for_each(|n| spent.record(100, 200 + n, &n.to_le_bytes()).unwrap());
    assert_eq!(spent.record(200, 900, b"refused").unwrap_err().kind(), ErrorKind::StorageFull);
    spent.record(201, 900, b"in an expired slot").unwrap();
    bench.faults.is_full.store(false, Ordering::SeqCst);
    spent.record(201, 900, b"in a new slot").unwrap();
    drop(spent);
    assert_eq!(entries(folder.path(), 201).len() as u64, GROWTH_SLOTS + 1);
}

#[test]
fn relays_on_one_folder_each_write_their_own_file_and_the_next_reads_all() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Bench::new(folder.path()).storage.spent_tokens(100).unwrap().0;
    let (mut first, mut second) = (open(), open());
    first.record(100, 200, b"one").unwrap();
    second.record(100, 200, b"two").unwrap();
    drop((first, second));
    assert_eq!(entries(folder.path(), 100), [b"one", b"two"]);
}

#[test]
fn damage_costs_one_slot_and_a_foreign_file_is_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    fs::create_dir(&state).unwrap();
    fs::write(state.join("spent-1.tokens"), "not ours").unwrap();
    let (mut spent, _) = Bench::new(folder.path()).storage.spent_tokens(100).unwrap();
    [b"one", b"two"].iter().for_each(|entry| spent.record(100, 200, *entry).unwrap());
    drop(spent);
    let mut bytes = fs::read(state.join("spent-2.tokens")).unwrap();
    bytes[128 + 14] ^= 1;
    fs::write(state.join("spent-2.tokens"), bytes).unwrap();
    assert_eq!(entries(folder.path(), 100), [b"two"]);
    assert_eq!(fs::read(state.join("spent-1.tokens")).unwrap(), b"not ours");
}
