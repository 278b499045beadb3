//! Who may enter the match of the sample data folder, and which tokens it has spent.

use std::path::Path;

use retick_connection::DataDir;
use retick_protocol::CloseKind::{BadToken, WrongPassword};
use retick_protocol::admission::Password;

use super::super::spent::{Spent, Use};
use super::*;
use crate::samples;
use crate::storage::{DiskLimits, Storage};

const LOCK_ID: u64 = 0x1112_1314_1516_1718;

fn storage(folder: &Path) -> Storage {
    Storage::with_limits(DataDir::new(folder), DiskLimits::default()).0
}

fn started_lock() -> RoomLock {
    let proof = Password::new("sample password").proof(FINGERPRINT, &Name::default_room());
    let mut lock = RoomLock::new(LOCK_ID, Some(proof));
    lock.remember(&applicant(1, ada()), None);
    lock.remember(&applicant(2, ada().spectate(true)), Some([2; 16]));
    lock.start();
    lock
}

#[test]
fn a_released_lock_takes_its_password_knows_its_entrants_and_is_written_the_same() {
    let folder = samples::data_folder();
    let bytes = storage(folder.path()).saved_matches().next().unwrap().admission;
    assert_eq!(started_lock().to_bytes(), bytes);

    let (bench, mut lock) = (Bench::new(Policy::default()), RoomLock::from_bytes(&bytes).unwrap());
    assert!(lock.id() == LOCK_ID && lock.has_started());
    assert!(lock.has_admitted(&applicant(1, ada()), None));
    assert!(lock.has_admitted(&applicant(2, ada()), Some([2; 16])));
    let with = |password: &str| applicant(3, ada().password(Password::new(password)));
    refused(bench.enter(&mut lock, &with("another")), WrongPassword, "wrong one");
    bench.enter(&mut lock, &with("sample password")).unwrap();
}

#[test]
fn tokens_that_a_released_relay_spent_stay_spent() {
    let folder = samples::data_folder();
    let (_, entries) = storage(folder.path()).spent_tokens(START_SECONDS).unwrap();
    let bench = Bench::new(Policy::default());
    let bench =
        Bench { gate: bench.gate.with_journal(&entries, |_, _, _| Ok(())).unwrap(), ..bench };
    refused(bench.create(&applicant(3, ada().token(token(2)))), BadToken, "another key");
    refused(bench.create(&returning(2, ada().token(token(2)))), BadToken, "earlier match");
    // This one was given back.
    bench.create(&applicant(3, ada().token(token(3)))).unwrap();
}

#[test]
fn spent_tokens_are_written_as_released() {
    let (mut spent, attempt) = (Spent::default(), Use::of(&applicant(2, ada()), &started_lock()));
    let (_kept, first) = spent.reserve(START_SECONDS, &claims(2), &attempt).ok().unwrap();
    let (given_back, second) = spent.reserve(START_SECONDS, &claims(3), &attempt).ok().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let (mut file, _) = storage(folder.path()).spent_tokens(START_SECONDS).unwrap();
    for line in [first, second, spent.release(START_SECONDS, given_back)] {
        file.record(line.now, line.keep_until, &line.bytes).unwrap();
    }
    drop(file);
    let written = std::fs::read(folder.path().join("state/spent-1.tokens")).unwrap();
    let sample = samples::read("data-folder-v1/state/spent-1.tokens");
    assert_eq!(written[..sample.len()], sample);
}
