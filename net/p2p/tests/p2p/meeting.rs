use std::sync::Arc;
use std::time::Duration;

use retick::{Seat, Setup, Tick};
use retick_p2p::{Error, Mesh, Network, NetworkError, Peer, PeerId, PeerOptions, Player, Status};

use crate::game::Race;
use crate::table::{Table, bot, ms};

fn errors(table: &Table) -> Vec<String> {
    table.places.iter().map(|place| place.error().to_string()).collect()
}

#[test]
fn all_agree_on_seats_loadouts_seed_and_config() {
    let mut table = Table::rough(2);
    table.add(bot(0, 4, 30).local_players([Player::person(200)]).seed(5).config(900));
    table.add(bot(1, 4, 30).local_players([Player::person(3)]).seed(6));
    let pair = vec![Player::person(1), Player::person(2)];
    table.add(bot(2, 4, 30).local_players(pair).rank(0).config(700));
    table.run();
    table.common_end(&[0, 1, 2]);
    for (place, first_seat) in table.places.iter().zip([2, 3, 0]) {
        let terms = place.peer.terms().unwrap();
        assert_eq!(terms.setup, Setup::new(4, 5, 700));
        assert_eq!(terms.loadouts, [1, 2, 20, 3]);
        assert_eq!(terms.local().seats[0], Seat::new(first_seat));
        assert_eq!(terms.members[0].name.as_str(), "cy");
    }
}

#[test]
fn another_version_of_the_game_is_refused_by_both_with_the_difference() {
    let mut table = Table::rough(3);
    table.add(bot(0, 2, 30));
    table.add_with(Race { wind: 7, ..Race::default() }, bot(1, 2, 30));
    table.run();
    assert_eq!(
        errors(&table),
        [
            "bob has another game or version: the tuning data differs: 0 here, 7 there",
            "ada has another game or version: the tuning data differs: 7 here, 0 there",
        ]
    );
}

#[test]
fn another_size_of_match_is_refused() {
    for (other, error) in [
        (bot(1, 3, 30), "the number of seats differs: 2 here, 3 at bob"),
        (bot(1, 2, 30).spectate(true), "the number of spectators differs: 0 here, 1 at bob"),
    ] {
        let mut table = Table::default();
        table.add(bot(0, 2, 30));
        table.add(other);
        table.run();
        assert_eq!(errors(&table)[0], error);
    }
}

#[test]
fn too_many_players_are_told_so() {
    let mut table = Table::default();
    for place in 0..2 {
        let options = bot(place, 3, 30).meeting_timeout(ms(200));
        table.add(options.local_players([Player::bot(0), Player::bot(1)]));
    }
    table.run();
    // The first to see it leaves, so the other goes on waiting for someone who fits.
    let error = "too many peers: 4 players came, and the match is for 3";
    assert_eq!(errors(&table), [format!("bob has gone: {error}"), error.to_owned()]);
}

#[test]
fn a_crowd_that_comes_at_once_ends_in_one_match_or_in_errors() {
    for seed in 0..3 {
        let mut table = Table::rough(seed);
        (0..3).for_each(|place| table.add(bot(place, 2, 30).meeting_timeout(ms(3000))));
        table.run();
        let finished =
            |place: &usize| matches!(table.places[*place].peer.status(), Status::Finished(_));
        let players: Vec<usize> = (0..3).filter(finished).collect();
        if !players.is_empty() {
            assert_eq!(players.len(), 2);
            table.common_end(&players);
        }
    }
}

#[test]
fn a_latecomer_is_turned_away_and_the_match_goes_on() {
    let mut table = Table::default();
    (0..2).for_each(|place| table.add(bot(place, 2, 150)));
    table.run_to_tick(10);
    table.add(bot(2, 2, 150));
    table.run();
    table.common_end(&[0, 1]);
    assert!(matches!(table.places[2].error(), Error::Full { .. }));
}

#[test]
fn a_time_out_names_who_never_answered() {
    let mut table = Table::default();
    (0..2).for_each(|place| table.add(bot(place, 3, 30).meeting_timeout(ms(200))));
    table.mesh.join();
    table.run();
    let error =
        "the match did not start: 2 of 3 players and spectators are here; no answer from peer 2";
    assert_eq!(errors(&table)[0], error);
    assert!(errors(&table)[1].ends_with("no answer from peer 2"));
}

#[test]
fn a_peer_that_never_confirms_the_match_is_named() {
    let mut table = Table::default();
    (0..2).for_each(|place| table.add(bot(place, 2, 30).disconnect_timeout(ms(200))));
    table.mesh.cut(PeerId(0), PeerId(1));
    table.run_until(|table| table.places[0].peer.status().is_over());
    assert!(table.places[0].error().to_string().ends_with("no answer from bob"));
}

#[test]
fn a_peer_that_dies_while_ggrs_synchronizes_is_named() {
    let mut table = Table::default();
    (0..2).for_each(|place| table.add(bot(place, 2, 30).disconnect_timeout(ms(200))));
    table.run_until(|table| table.places.iter().all(|place| place.peer.terms().is_some()));
    table.places[1].is_frozen = true;
    table.run();
    assert_eq!(table.places[0].error().to_string(), "bob has gone: it fell silent");
}

#[test]
fn a_peer_may_leave_or_restart_while_the_others_wait() {
    let mut table = Table::default();
    let address = table.mesh.join();
    table.add_on(address.clone(), Race::default(), bot(0, 4, 30));
    (1..3).for_each(|place| table.add(bot(place, 4, 30)));
    let sees = |table: &Table, count| matches!(table.places[1].peer.status(), Status::Meeting { present, .. } if *present == count);
    table.run_until(|table| sees(table, 3));
    table.places[2].peer.leave();
    table.run_until(|table| sees(table, 2));
    table.places[0].is_frozen = true;
    let trio = (0..3).map(Player::bot);
    table.add_on(address, Race::default(), bot(3, 4, 30).local_players(trio));
    table.run();
    assert_eq!(table.common_end(&[1, 3]).tick, Tick(30));
    assert_eq!(*table.places[2].peer.status(), Status::Left);
}

#[test]
fn a_newcomer_that_does_not_fit_fails_alone() {
    let mut table = Table::default();
    (0..2).for_each(|place| table.add(bot(place, 3, 30)));
    table.run_for(ms(20));
    table.add_with(Race { wind: 7, ..Race::default() }, bot(2, 3, 30));
    table.run_until(|table| table.places[2].peer.status().is_over());
    table.add(bot(3, 3, 30));
    table.run();
    table.common_end(&[0, 1, 3]);
    assert!(matches!(table.places[2].error(), Error::OtherGame { .. }));
}

/// Fails outright, or only lets nobody else come.
struct Unplugged {
    is_dead: bool,
}

impl Network for Unplugged {
    fn poll(&mut self, _: Duration) -> Result<(), NetworkError> {
        if self.is_dead { Err(NetworkError::new("the cable is out")) } else { Ok(()) }
    }

    fn closed(&self) -> Option<NetworkError> {
        Some(NetworkError::new("the room is gone"))
    }

    fn peers(&self) -> Vec<PeerId> {
        Vec::new()
    }

    fn send(&mut self, _: PeerId, _: &[u8]) {}

    fn receive(&mut self) -> Option<(PeerId, Vec<u8>)> {
        None
    }
}

#[test]
fn a_network_that_fails_gives_its_error() {
    let mut table = Table::default();
    for is_dead in [true, false] {
        table.add_on(Unplugged { is_dead }, Race::default(), bot(0, 2, 30));
    }
    table.run();
    assert_eq!(errors(&table), ["the cable is out", "the room is gone"]);
}

#[test]
fn options_out_of_range_are_refused() {
    let refusal = |options: PeerOptions<Race>| {
        Peer::new(Arc::default(), Mesh::default().join(), options).err().unwrap().to_string()
    };
    let pair = vec![Player::bot(0), Player::bot(1)];
    for (options, error) in [
        (bot(0, 0, 1), "race is for 1 to 64 players, not 0"),
        (bot(0, 2, 1).input_delay(11), "the input delay must be from 0 to 10, not 11"),
        (bot(0, 2, 1).prediction_limit(1), "the prediction limit must be from 2 to 40, not 1"),
        (
            bot(0, 1, 1).local_players(pair),
            "the number of local players must be from 0 to 1, not 2",
        ),
    ] {
        assert_eq!(refusal(options), error);
    }
}
