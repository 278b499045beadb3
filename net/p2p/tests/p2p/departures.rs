use std::sync::Arc;

use retick::Tick;
use retick_p2p::{Conditions, Error, GgrsSession, Participant, PeerId, Status};

use crate::game::Race;
use crate::table::{Table, bot, ms};

fn impatient(mut table: Table, peers: u8, spectators: u8) -> Table {
    for place in 0..peers + spectators {
        let options = bot(place.into(), peers, 250).spectators(spectators);
        let options = options.disconnect_timeout(ms(800));
        table.add(if place < peers { options } else { options.spectate(true) });
    }
    table.run_until(|it| it.places.iter().all(|place| place.peer.confirmed_tick() > Tick(20)));
    table
}

fn is_seated(table: &Table, place: usize, seat: usize, tick: Tick) -> bool {
    table.places[place].tape.replay().inputs::<Race>(tick).unwrap().seats()[seat].is_some()
}

fn kill_one_of_three(seed: u64) {
    let mut table = impatient(Table::rough(seed), 3, 1);
    let victim = 1 + seed as usize % 2;
    let survivors = [0, 3 - victim];
    let (deaf, hearing) = (survivors[seed as usize / 2 % 2], survivors[1 - seed as usize / 2 % 2]);
    // The survivors end up with different numbers of its inputs.
    table.mesh.cut(PeerId(victim as u64), PeerId(deaf as u64));
    let confirmed = |table: &Table, place: usize| table.places[place].peer.confirmed_tick();
    table.run_until(|table| confirmed(table, hearing) > confirmed(table, deaf) + 8);
    table.places[victim].is_frozen = true;
    let at_least = confirmed(&table, hearing);
    table.run();

    assert_eq!(table.common_end(&[survivors[0], survivors[1], 3]).tick, Tick(250));
    let [(_, last_tick)] = table.places[deaf].departures()[..] else { panic!("seed {seed}") };
    assert_eq!(table.places[hearing].departures()[0].1, last_tick);
    assert!(last_tick >= at_least);
    assert!(
        is_seated(&table, 3, victim, last_tick) && !is_seated(&table, 3, victim, last_tick + 1)
    );
}

#[test]
fn when_one_of_three_is_killed_the_others_agree_on_its_last_input_and_go_on() {
    std::thread::scope(|scope| {
        for seed in 0..8 {
            scope.spawn(move || kill_one_of_three(seed));
        }
    });
}

#[test]
fn three_of_five_go_on_when_a_second_dies_while_the_first_is_given_up() {
    let mut table = impatient(Table::rough(9), 5, 0);
    (0..3).for_each(|place| table.mesh.cut(PeerId(4), PeerId(place)));
    table.mesh.cut(PeerId(3), PeerId(0));
    table.run_for(ms(100));
    table.places[4].is_frozen = true;
    table.run_for(ms(650));
    table.places[3].is_frozen = true;
    table.run();
    table.common_end(&[0, 1, 2]);
    assert_eq!(table.places[0].departures().len(), 2);
}

#[test]
fn one_of_two_stops_with_a_clear_message_and_a_whole_replay() {
    let mut table = impatient(Table::default(), 2, 0);
    table.places[1].is_frozen = true;
    table.run();
    let tick = table.places[0].tape.replay().last_tick();
    assert_eq!(
        table.places[0].error().to_string(),
        format!("lost contact with bob after tick {tick}, and too few are left to go on")
    );
    table.places[1].is_frozen = false;
    table.run();
    assert!(table.places[1].error().to_string().starts_with("ada has gone: lost contact with bob"));
}

#[test]
fn of_a_split_match_only_the_majority_goes_on() {
    let mut table = impatient(Table::default(), 3, 0);
    for (from, to) in [(0, 1), (1, 0), (0, 2), (2, 0)] {
        table.mesh.cut(PeerId(from), PeerId(to));
    }
    table.run();
    table.common_end(&[1, 2]);
    assert!(matches!(table.places[0].error(), Error::LostContact { .. }));
}

#[test]
fn a_peer_that_wakes_up_too_late_is_told_so() {
    let mut table = impatient(Table::default(), 3, 0);
    table.places[2].is_frozen = true;
    table.run_until(|table| !table.places[0].departures().is_empty());
    table.places[2].is_frozen = false;
    table.run();
    table.common_end(&[0, 1]);
    assert!(matches!(table.places[2].error(), Error::Dropped { .. }));
}

#[test]
fn after_a_goodbye_even_one_goes_on_without_a_time_out() {
    let mut table = Table::rough(4);
    (0..2).for_each(|place| table.add(bot(place, 2, 200).disconnect_timeout(ms(600_000))));
    table.run_to_tick(30);
    table.places[1].peer.leave();
    table.run();
    assert_eq!(table.common_end(&[0]).tick, Tick(200));
    assert_eq!(*table.places[1].peer.status(), Status::Left);
    assert!(!is_seated(&table, 0, 1, Tick(200)));
}

#[test]
fn a_peer_that_finishes_early_has_the_crc_that_the_others_had_then() {
    let mut table = Table::rough(5);
    for (place, stop_at) in [250, 100, 250].into_iter().enumerate() {
        table.add(bot(place, 3, stop_at));
    }
    table.run();
    table.common_end(&[0, 2]);
    let early = table.common_end(&[1]);
    assert_eq!(table.places[0].tape.replay().crc(Tick(100)), Some(early.crc));
    assert_eq!(table.places[0].departures(), [("bob", Tick(100))]);
    assert!(is_seated(&table, 0, 1, Tick(100)) && !is_seated(&table, 0, 1, Tick(101)));
}

#[test]
fn all_finish_together_when_a_quarter_of_the_packets_is_lost() {
    let conditions = Conditions::new(30.0, 10.0, 25.0).unwrap().with_seed(6);
    let mut table = Table { conditions, ..Table::default() };
    (0..3).for_each(|place| table.add(bot(place, 3, 100)));
    table.run();
    let end = table.common_end(&[0, 1, 2]);
    assert!(table.places.iter().all(|place| place.peer.stats().agreed == Some(end)));
}

#[test]
fn a_lost_spectator_stops_nobody_and_a_lost_host_stops_the_spectator() {
    let mut table = impatient(Table::default(), 2, 1);
    table.mesh.cut(PeerId(0), PeerId(2));
    table.run();
    table.common_end(&[0, 1]);
    assert_eq!(table.places[2].error().to_string(), "ada has gone: it fell silent");
}

#[test]
fn a_peer_that_answers_but_never_plays_is_named() {
    let mut table = Table::default();
    table.add(bot(0, 2, 250).disconnect_timeout(ms(200)));
    let mut idle = Participant::new(Arc::default(), table.mesh.join(), bot(1, 2, 250)).unwrap();
    let mut session = None;
    table.run_until(|table| {
        session = session.take().or(idle.update(table.now));
        if let Some(GgrsSession::Players(session)) = &mut session {
            session.poll_remote_clients();
        }
        table.places[0].peer.status().is_over()
    });
    let error = table.places[0].error().to_string();
    assert!(error.starts_with("bob is connected but has stopped playing"), "{error}");
}
