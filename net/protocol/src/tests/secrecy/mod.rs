//! Two runs that differ only in what a client may not know must send it the same bytes.

mod run;
mod vault;

use self::run::{Heard, Run, Secrets};
use self::vault::{Leak, Salts};
use super::*;

const TIGHT_BYTES_PER_SECOND: u32 = 5000;

fn brief() -> Run {
    Run { is_brief: true, ..Run::default() }
}

fn salted(edit: fn(&mut Salts)) -> Secrets {
    let mut secrets = Secrets::default();
    edit(&mut secrets.salts);
    secrets
}

fn all_different() -> Secrets {
    let salts = Salts { components: 1, resource: 2, unseen: 3, purse: 1 << 20 };
    Secrets { salts, seed: 4, inputs: 5, tick_cost_micros: 6 }
}

/// The first thing that tells `secrets` from the default ones, for any of the clients.
fn giveaway(run: Run, secrets: Secrets) -> Option<String> {
    let [first, second] = [Secrets::default(), secrets].map(|secrets| run.play(secrets));
    let hidden = |heard: &Heard| (heard.relay_crc, heard.step_time);
    assert_ne!(hidden(&first), hidden(&second), "the secrets make no difference");
    first.transcripts.iter().zip(&second.transcripts).find_map(|((name, one), (_, other))| {
        let place = (0..one.len().max(other.len())).find(|&at| one.get(at) != other.get(at))?;
        Some(format!("{name}, packet {place}:\n{:?}\n{:?}", one.get(place), other.get(place)))
    })
}

#[track_caller]
fn assert_kept(run: Run, secrets: Secrets) {
    if let Some(giveaway) = giveaway(run, secrets) {
        panic!("{run:?} gives away {secrets:?} to {giveaway}");
    }
}

#[test]
fn nothing_hidden_shows_in_what_a_client_is_sent() {
    assert_kept(Run::default(), all_different());
}

#[test]
fn nor_on_a_tight_budget() {
    assert_kept(Run { budget: Some(TIGHT_BYTES_PER_SECOND), ..Run::default() }, all_different());
}

#[test]
fn nor_to_a_delayed_spectator_or_a_client_that_did_not_ask_for_a_stream() {
    let run = Run { spectator_delay: ms(700), asks_for_stream: false, ..Run::default() };
    assert_kept(run, all_different());
}

#[test]
fn a_creator_cannot_know_the_seed_by_choosing_it() {
    let run = Run { wished_seed: Some(9), ..brief() };
    assert_kept(run, Secrets { seed: 1, ..Secrets::default() });
}

#[test]
fn each_leak_in_a_games_rules_fails_the_comparison() {
    let leaks = [
        (Leak::Component, salted(|salts| salts.components = 1)),
        (Leak::Marker, salted(|salts| salts.components = 1)),
        (Leak::Resource, salted(|salts| salts.resource = 1)),
        (Leak::Resource, Secrets { seed: 1, ..Secrets::default() }),
        (Leak::Purse, salted(|salts| salts.purse = 1)),
        (Leak::Purse, Secrets { inputs: 1, ..Secrets::default() }),
        (Leak::Sight, salted(|salts| salts.unseen = 1)),
        (Leak::Event, salted(|salts| salts.unseen = 1)),
        (Leak::EntityIds, salted(|salts| salts.unseen = 1)),
    ];
    assert_kept(brief(), all_different());
    for (leak, secrets) in leaks {
        assert!(giveaway(Run { leak: Some(leak), ..brief() }, secrets).is_some(), "{leak:?}");
    }
}

#[test]
fn a_room_that_is_not_stream_only_fails_the_comparison() {
    let open = Run { is_stream_only: false, ..brief() };
    assert!(giveaway(open, Secrets { tick_cost_micros: 1, ..Secrets::default() }).is_some());
    let simulating = Run { asks_for_stream: false, ..open };
    assert!(giveaway(simulating, salted(|salts| salts.resource = 1)).is_some());
}
