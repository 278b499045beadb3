//! A room that is rebuilt from its replay and its saved state, or told to drain.

use retick::replay::Replay;

use super::host::Host;
use super::joust::{JOUST, Joust, horse, lists};
use super::*;
use crate::admission::RoomPhase;
use crate::limits::{RESUME_WAIT, SEAT_RESERVATION};
use crate::{ResumeError, Room};

fn duel(game: Race, room: &RoomRequest) -> Host<Race> {
    Host::new(game, ["ada", "bob"].map(|name| player(name, room)))
}

fn rounds_of(round_ticks: u64) -> Rules {
    Rules { round_ticks, ..Rules::default() }
}

#[test]
fn a_match_killed_at_any_point_ends_on_one_crc_with_each_tick_counted_once() {
    for killed_at in [0, 10, 71, 101, 215, 299] {
        let mut host = duel(RACE, &room(2, 300).config::<Race>(&rounds_of(70)));
        host.run_until(|host| host.saved.is_some() && host.closed() >= killed_at);
        host.file.extend([7; 5]);
        host.restart().unwrap();
        assert!(killed_at - host.closed() < 24);
        host.run_for(ms(20_000));
        host.connect_all();
        host.finish();
        for (seat, guest) in (0..).zip(&host.clients) {
            let stats = guest.predictor.stats();
            assert_eq!(guest.loaded, [SnapshotCause::Joined, SnapshotCause::Resumed]);
            assert_eq!(
                (stats.seat, stats.checked_ticks, stats.late_inputs),
                (Some(Seat::new(seat)), 300, 0)
            );
        }
    }
}

#[test]
fn under_half_a_second_is_unrecorded_at_any_tick_rate() {
    for tick_rate in [1, 3, 20, 240] {
        let mut host = duel(Race { tick_rate, ..RACE }, &room(2, 10_000));
        host.run_until(|host| host.closed() > 0);
        for _ in 0..100 {
            host.run_for(ms(28));
            let lost = host.closed() - Replay::from_bytes(&host.file).unwrap().last_tick().0;
            assert!(lost * 2 < u64::from(tick_rate), "{lost} ticks at {tick_rate} Hz");
        }
    }
}

#[test]
fn bots_and_rounds_go_on_as_if_nothing_had_happened() {
    let play = |kills: &[u64]| {
        let room = room(2, 400).bots(2).seed(5).config::<Race>(&rounds_of(48)).round_pause(ms(500));
        let mut host = Host::new(RACE, [player("fan", &room).spectate(true)]);
        for &tick in kills {
            host.run_until(|host| host.saved.is_some() && host.closed() >= tick);
            host.restart().unwrap();
            let now = host.now;
            assert!(!host.room().is_abandoned(now));
            host.connect_all();
        }
        host.finish()
    };
    assert_eq!(play(&[5, 50, 75, 130, 250]), play(&[]));
}

#[test]
fn a_second_kill_gives_yet_another_epoch_even_from_the_old_saved_state() {
    let mut host = duel(RACE, &room(2, 300));
    host.run_until(|host| host.closed() >= 100);
    let (old, mut epochs) = (host.saved.clone(), vec![host.room().match_id().epoch]);
    for _ in 0..2 {
        host.saved.clone_from(&old);
        host.restart().unwrap();
        assert!(!epochs.contains(&host.room().match_id().epoch));
        epochs.push(host.room().match_id().epoch);
        host.connect_all();
        host.run_for(ms(100));
    }
    host.finish();
    assert_eq!(host.clients[0].loaded[1..], [SnapshotCause::Resumed; 2]);
}

#[test]
fn the_clock_waits_a_while_for_the_players_and_their_seats_are_kept() {
    let mut host = Host::new(RACE, ["ada", "bob", "thief"].map(|name| player(name, &room(2, 400))));
    host.run_until(|host| host.closed() >= 100);
    host.restart().unwrap();
    let (resumed_at, now) = (host.closed(), host.now);
    assert!(!host.room().is_abandoned(now) && host.room().is_abandoned(now + SEAT_RESERVATION));
    host.connect(1);
    host.connect(2);
    host.run_for(RESUME_WAIT);
    assert_eq!(host.closed(), resumed_at);
    let thief = host.clients.pop().unwrap();
    assert!(
        matches!(thief.predictor.status(), Status::Closed(reason) if reason.kind() == CloseKind::RoomFull)
    );
    host.run_for(ms(1000));
    assert!(host.closed() > resumed_at);
    host.connect(0);
    host.finish();
    assert_eq!(host.clients[0].predictor.seat(), Some(Seat::new(0)));
}

#[test]
fn a_client_finishes_at_its_own_last_tick_although_the_replay_is_past_it() {
    let room = room(2, 300);
    let mut host = Host::new(RACE, [player("ada", &room), player("bob", &room).stop_at(Tick(110))]);
    host.run_until(|host| host.closed() >= 100);
    host.cut(1);
    host.run_until(|host| host.closed() >= 150);
    host.restart().unwrap();
    host.connect_all();
    host.run_for(ms(500));
    let crc = Replay::from_bytes(&host.file).unwrap().crc(Tick(110)).unwrap();
    let bob = host.clients.pop().unwrap().predictor;
    assert_eq!(*bob.status(), Status::Finished(crate::Checkpoint { tick: Tick(110), crc }));
    host.finish();
}

#[test]
fn the_lobby_and_the_delay_survive() {
    let room = room(2, 600).lobby(true).config::<Joust>(&100).spectator_delay(ms(2000));
    let mut host = Host::new(
        JOUST,
        [player("ada", &room), player("bob", &room), player("fan", &room).spectate(true)],
    );
    host.clients.iter_mut().for_each(|guest| guest.predictor.set_ready(true));
    host.run_until(|host| host.closed() >= 120);
    let ada = &mut host.clients[0].predictor;
    ada.set_config(&200).unwrap();
    ada.set_loadout(&horse(4)).unwrap();
    host.run_until(|host| host.closed() >= 170);
    assert!(!host.file.windows(3).any(|bytes| bytes == b"bob"));
    host.restart().unwrap();
    host.connect(1);
    host.connect(2);
    host.run_for(ms(300));
    let lobby = host.clients[1].predictor.lobby().unwrap();
    assert_eq!(
        (lobby.phase, lobby.config, &lobby.seats[0].loadout),
        (RoomPhase::Results, Some(200), &Some(horse(4)))
    );
    assert_eq!(lobby.result.as_ref().unwrap().tick, Tick(100));
    let fan = &host.clients[2].predictor;
    assert_eq!(
        (fan.stats().last_tick.0 + 120, &fan.lobby().unwrap().result),
        (host.closed(), &None)
    );

    host.connect(0);
    host.run_for(ms(300));
    host.clients.iter_mut().for_each(|guest| guest.predictor.set_ready(true));
    host.finish();
    let lists = lists(host.room().simulation());
    assert_eq!((lists.round_ticks, &lists.first_speeds[..]), (200, &[4, 0][..]));
}

#[test]
fn what_does_not_fit_is_refused_with_its_reason() {
    let [mut host, mut other] = [1, 2].map(|seed| duel(RACE, &room(2, 200).seed(seed)));
    [&mut host, &mut other]
        .into_iter()
        .for_each(|host| host.run_until(|host| host.closed() >= 150));
    let (saved, file) = (host.saved.clone().unwrap(), host.file.clone());
    let resume = |game, saved: &[u8], file: &[u8]| {
        let replay = Replay::from_bytes(file).unwrap();
        Room::resume(Arc::new(game), Duration::ZERO, saved, &replay, RoomOptions::new([0; 16]))
            .err()
    };
    assert_eq!(resume(RACE, &saved, &file), None);
    assert_eq!(resume(RACE, &saved, &other.file), Some(ResumeError::OtherMatch));
    for at in 0..saved.len() {
        let mut altered = saved.clone();
        altered[at] ^= 1;
        assert!(
            resume(RACE, &altered, &file).is_some() && resume(RACE, &saved[..at], &file).is_some()
        );
    }
    let retuned = resume(Race { build: Build::OtherTuning, ..RACE }, &saved, &file).unwrap();
    assert!(retuned.to_string().ends_with("`gravity` differs: 11 here, 10 there"), "{retuned}");
    host.finish();
    assert_eq!(resume(RACE, &saved, &host.file), Some(ResumeError::Ended));

    let rules = Rules { fault: (140, 140), ..Rules::default() };
    let mut host = duel(RACE, &room(2, 200).config::<Race>(&rules));
    host.run_until(|host| host.closed() >= 150);
    let faulty =
        resume(Race { build: Build::Faulty, ..RACE }, &host.saved.unwrap(), &host.file).unwrap();
    assert!(faulty.to_string().starts_with("tick 140 has CRC"), "{faulty}");
}

#[test]
fn a_draining_room_ends_with_its_round_and_everyone_finishes_there() {
    let mut host = duel(RACE, &RoomRequest::default().config::<Race>(&rounds_of(100)));
    host.run_until(|host| host.closed() >= 150);
    let now = host.now;
    host.room().drain(now);
    host.finish();
    assert_eq!(host.closed(), 200);
}

#[test]
fn a_match_killed_before_its_first_chunk_still_gets_the_config_chosen_in_the_lobby() {
    let mut host = Host::new(JOUST, [player("ada", &room(1, 50).lobby(true))]);
    host.clients[0].predictor.set_config(&300).unwrap();
    host.clients[0].predictor.set_ready(true);
    host.run_until(|host| host.closed() == 10);
    host.restart().unwrap();
    assert_eq!(host.closed(), 0);
    host.connect_all();
    host.finish();
    assert_eq!(lists(host.room().simulation()).round_ticks, 300);
}
