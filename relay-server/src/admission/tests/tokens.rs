use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use retick_protocol::CloseKind::{BadToken, Internal, RelayFull, RoomFull};
use retick_protocol::admission::{MAX_TOKEN_LIFETIME, Password};

use super::super::hold;
use super::super::spent::{MAX_SPENT_TOKENS, MAX_TOKEN_ATTEMPTS, Use};
use super::*;

const MINUTE: Duration = Duration::from_secs(60);

fn strict() -> Bench {
    Bench::new(Policy { requires_token: true, ..Policy::default() })
}

fn holder(key: u8, id: u8) -> Applicant {
    applicant(key, ada().token(token(id)))
}

#[derive(Default)]
struct Disk {
    entries: Mutex<Vec<Vec<u8>>>,
    is_full: AtomicBool,
}

/// A relay that starts on what the disk holds.
fn started_on(disk: &Arc<Disk>) -> Bench {
    let (bench, disk) = (strict(), disk.clone());
    let newest_first: Vec<_> = hold(&disk.entries).iter().rev().cloned().collect();
    let record = move |_, keep_until, entry: &[u8]| {
        assert!(keep_until >= claims(0).expires_at);
        if disk.is_full.load(Ordering::SeqCst) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        hold(&disk.entries).push(entry.to_vec());
        Ok(())
    };
    Bench { gate: bench.gate.with_journal(&newest_first, record).unwrap(), ..bench }
}

/// Waits until the journal has nothing left to write.
fn settle(bench: &Bench) {
    while !bench.gate.journal.as_ref().unwrap().write(None) {}
}

#[test]
fn without_a_token_nobody_creates_joins_or_watches() {
    let bench = strict();
    let mut lock = bench.create(&holder(1, 1)).unwrap();
    for options in [ada(), ada().spectate(true), ada().password(Password::new("pw"))] {
        let stranger = applicant(2, options);
        refused(bench.gate.open(bench.now, bench.from, &stranger), BadToken, "needs one");
        refused(bench.enter(&mut lock, &stranger), BadToken, "--token");
    }
}

#[test]
fn a_token_that_does_not_hold_is_refused_with_its_fault_even_by_an_open_relay() {
    let altered = |alter: fn(&mut Claims)| {
        let mut claims = claims(1);
        alter(&mut claims);
        signer().mint(&claims).unwrap()
    };
    for (token, fault) in [
        (altered(|it| it.name = name("bob")), "for the player \"bob\""),
        (altered(|it| it.room = name("final")), "for the room \"final\""),
        (altered(|it| it.fingerprint = [8; 32]), "for another relay"),
        (altered(|it| it.expires_at = START_SECONDS - 5), "expired 5 s ago"),
        (altered(|it| it.expires_at = START_SECONDS), "expired 0 s ago"),
        (altered(|it| it.expires_at += 2 * MAX_TOKEN_LIFETIME.as_secs()), "30 days"),
        (altered(|it| it.expires_at = u64::MAX), "30 days"),
        (TokenSigner::from_secret([2; 32]).mint(&claims(1)).unwrap(), "does not trust"),
    ] {
        let (bench, holder) = (Bench::new(Policy::default()), applicant(1, ada().token(token)));
        refused(bench.gate.open(bench.now, bench.from, &holder), BadToken, fault);
        let mut lock = bench.create(&applicant(2, ada())).unwrap();
        refused(bench.enter(&mut lock, &holder), BadToken, fault);
    }
    let garbled = strict().gate.check_token(MINUTE, &holder(1, 1), &token(1).expose()[..99]);
    refused(garbled.map_err(Into::into), BadToken, "cut short");
}

#[test]
fn any_of_several_keys_may_sign_for_the_longest_lifetime() {
    let other = TokenSigner::from_secret([2; 32]);
    let bench = Bench::new(Policy { token_keys: vec![other.verifier()], ..Policy::default() });
    let mut claims = claims(2);
    claims.expires_at = START_SECONDS + MAX_TOKEN_LIFETIME.as_secs();
    let mut lock = bench.create(&holder(1, 1)).unwrap();
    bench.enter(&mut lock, &applicant(2, ada().token(other.mint(&claims).unwrap()))).unwrap();
}

#[test]
fn a_spent_token_is_good_for_its_key_in_its_match_alone_even_once_expired() {
    let mut bench = strict();
    let mut lock = bench.create(&holder(1, 1)).unwrap();
    refused(bench.enter(&mut lock, &holder(2, 1)), BadToken, "already used, by a client with");
    refused(bench.create(&holder(2, 1)), BadToken, "already used, by a client with");
    refused(bench.create(&holder(1, 1)), BadToken, "for an earlier match");
    bench.now += 2 * MINUTE;
    bench.enter(&mut lock, &holder(1, 1)).unwrap();
    refused(bench.enter(&mut lock, &holder(2, 1)), BadToken, "expired");
    refused(bench.create(&holder(1, 1)), BadToken, "expired");
}

#[test]
fn an_attempt_that_the_room_refuses_spends_nothing() {
    let disk = Arc::default();
    let bench = started_on(&disk);
    let mut lock = bench.gate.open(bench.now, bench.from, &holder(1, 1)).unwrap();
    let full = || Err(CloseReason::new(RoomFull));
    refused(bench.gate.admit(bench.now, bench.from, &holder(1, 1), &mut lock, full), RoomFull, "");
    settle(&bench);
    started_on(&disk).create(&holder(2, 1)).unwrap();
    bench.create(&holder(3, 1)).unwrap();
}

#[test]
fn a_token_cannot_be_used_in_one_room_while_another_is_taking_it() {
    let bench = strict();
    let [mut one, mut other] =
        [1, 2].map(|key| bench.gate.open(bench.now, bench.from, &holder(key, 1)).unwrap());
    let meanwhile = || {
        refused(bench.enter(&mut other, &holder(2, 1)), BadToken, "already used");
        Ok(())
    };
    bench.gate.admit(bench.now, bench.from, &holder(1, 1), &mut one, meanwhile).unwrap();
}

#[test]
fn a_restart_revives_no_token_and_shuts_out_no_player() {
    let disk = Arc::default();
    let before = started_on(&disk);
    let mut lock = before.create(&holder(1, 1)).unwrap();
    before.gate.note_started(before.now, &mut lock);
    let saved = lock.to_bytes();
    before.enter(&mut lock, &holder(2, 2)).unwrap();

    let (mut after, mut lock) = (started_on(&disk), RoomLock::from_bytes(&saved).unwrap());
    refused(after.enter(&mut lock, &holder(3, 1)), BadToken, "already used");
    for id in [1, 2] {
        refused(after.create(&returning(id, ada().token(token(id)))), BadToken, "earlier match");
    }
    // The relay was killed before it saved a lock with this one in it.
    after.enter(&mut lock, &holder(2, 2)).unwrap();
    after.now += 2 * MINUTE;
    after.enter(&mut lock, &holder(1, 1)).unwrap();
    assert!(strict().gate.with_journal(&[vec![1, 2]], |_, _, _| Ok(())).is_err());
}

#[test]
fn a_lost_lobby_can_be_made_anew_until_one_has_started() {
    let disk = Arc::default();
    started_on(&disk).create(&holder(1, 1)).unwrap();
    let mut bench = started_on(&disk);
    bench.now += Duration::from_secs(1);
    refused(bench.create(&returning(2, ada().token(token(1)))), BadToken, "another key");
    let back = returning(1, ada().token(token(1)));
    let mut lock = bench.create(&back).unwrap();
    bench.gate.note_started(bench.now, &mut lock);
    refused(bench.create(&back), BadToken, "earlier match");
}

#[test]
fn a_clock_that_is_set_back_revives_no_token() {
    let mut bench = strict();
    bench.create(&holder(1, 1)).unwrap();
    bench.now += 2 * MINUTE;
    refused(bench.create(&holder(2, 1)), BadToken, "expired");
    bench.now -= 2 * MINUTE;
    refused(bench.create(&holder(2, 1)), BadToken, "expired");
}

#[test]
fn a_token_that_cannot_be_recorded_is_refused_and_not_spent() {
    let disk = Arc::new(Disk::default());
    let bench = started_on(&disk);
    let mut lock = bench.create(&holder(1, 1)).unwrap();
    disk.is_full.store(true, Ordering::SeqCst);
    refused(bench.enter(&mut lock, &holder(2, 2)), Internal, "cannot record");
    bench.enter(&mut lock, &holder(1, 1)).unwrap();
    disk.is_full.store(false, Ordering::SeqCst);
    bench.enter(&mut lock, &holder(3, 2)).unwrap();
    refused(started_on(&disk).create(&holder(2, 2)), BadToken, "already used");
}

#[test]
fn a_stalled_disk_holds_up_one_admission_for_a_while_and_nothing_else() {
    let disk = Arc::new(Disk::default());
    let bench = started_on(&disk);
    let mut lock = bench.create(&holder(1, 1)).unwrap();
    let stall = hold(&disk.entries);
    for id in [2, 3] {
        refused(bench.enter(&mut lock, &holder(id, id)), Internal, "cannot record");
    }
    bench.gate.note_started(bench.now, &mut lock);
    bench.enter(&mut lock, &holder(1, 1)).unwrap();
    drop(stall);
    settle(&bench);
    // The first token was spent and bound, the second spent and given back, the third never queued.
    assert_eq!(hold(&disk.entries).len(), 4);
    bench.enter(&mut lock, &holder(3, 3)).unwrap();
    started_on(&disk).create(&holder(4, 2)).unwrap();
}

#[test]
fn one_token_cannot_fill_the_journal_with_refused_attempts() {
    let (bench, holder) = (strict(), holder(1, 1));
    let mut lock = bench.gate.open(bench.now, bench.from, &holder).unwrap();
    let full = || Err(CloseReason::new(RoomFull));
    for _ in 0..MAX_TOKEN_ATTEMPTS {
        refused(bench.gate.admit(bench.now, bench.from, &holder, &mut lock, full), RoomFull, "");
    }
    refused(bench.enter(&mut lock, &holder), BadToken, "tried 32 times");
}

#[test]
fn at_the_most_spent_tokens_new_ones_wait_until_some_expire() {
    let mut bench = strict();
    let mut lock = bench.create(&holder(1, 1)).unwrap();
    let (mut filler, attempt) = (claims(0), Use::of(&holder(9, 9), &lock));
    filler.expires_at = START_SECONDS + 1;
    for number in 1..MAX_SPENT_TOKENS as u128 {
        filler.id = number.to_le_bytes();
        let _held = hold(&bench.gate.spent).reserve(START_SECONDS, &filler, &attempt).unwrap();
    }
    refused(bench.enter(&mut lock, &holder(2, 2)), RelayFull, "spent tokens");
    bench.enter(&mut lock, &holder(1, 1)).unwrap();
    bench.now += Duration::from_secs(1);
    bench.enter(&mut lock, &holder(2, 2)).unwrap();
}
