//! What happens over many seeded matches between bots.

use std::sync::LazyLock;

use retick::prelude::*;
use retick_arena::{
    Arena, Cause, CharacterId, Config, Danger, Event, ItemId, Loadout, MoveId, Rule, StageId,
};

use crate::brawl::Brawl;

const DUELS_PER_STAGE: u64 = 16;
/// Seats, rule and input delay in ticks.
const TABLES: [(u8, Rule, usize); 4] =
    [(3, Rule::Stock, 0), (4, Rule::Stock, 8), (5, Rule::Timed, 3), (8, Rule::Timed, 0)];

struct Played {
    stage: StageId,
    loadouts: Vec<Loadout>,
    brawl: Brawl,
}

static GAME: LazyLock<Arena> = LazyLock::new(Arena::default);

/// Free-for-alls with random loadouts.
static MELEES: LazyLock<Vec<Played>> = LazyLock::new(|| {
    let tables = stages().flat_map(|stage| TABLES.map(|table| (stage, table)));
    let play = |(seed, (stage, (seats, rule, delay_ticks)))| {
        let mut rng = Rng::new(seed);
        let loadouts = Vec::from_iter(Seat::all(seats).map(|it| GAME.bot_loadout(it, &mut rng)));
        let config = Config::default().with_stage(stage).with_rule(rule);
        let config = if rule == Rule::Timed { config.with_seconds(60) } else { config };
        Played { stage, brawl: Brawl::play(&GAME, config, &loadouts, seed, delay_ticks), loadouts }
    };
    (0..).zip(tables).map(play).collect()
});

/// Default matches of one character against the other, who swap seats.
static DUELS: LazyLock<Vec<Played>> = LazyLock::new(|| {
    let play = |stage, seed| {
        let character = |seat| CharacterId(((seed + seat) % 2) as u8);
        let loadouts = [0, 1].map(|seat| Loadout::default().with_character(character(seat)));
        let brawl = Brawl::play(&GAME, Config::default().with_stage(stage), &loadouts, seed, 2);
        Played { stage, loadouts: loadouts.into(), brawl }
    };
    stages().flat_map(|stage| (0..DUELS_PER_STAGE).map(move |seed| play(stage, seed))).collect()
});

fn stages() -> impl Iterator<Item = StageId> {
    GAME.data().all::<StageId>().map(|(id, _)| id)
}

fn all() -> impl Iterator<Item = &'static Played> {
    MELEES.iter().chain(DUELS.iter())
}

fn count_on(stage: StageId, wanted: impl Fn(&Event) -> bool) -> usize {
    all().filter(|it| it.stage == stage).map(|it| it.brawl.count(&wanted)).sum()
}

macro_rules! assert_occurs {
    ($($event:pat $(if $guard:expr)?),+ $(,)?) => {$(
        let wanted = |event: &Event| matches!(*event, $event $(if $guard)?);
        assert!(all().any(|it| it.brawl.count(wanted) > 0), "no {}", stringify!($event));
    )+};
}

#[test]
fn every_action_occurs() {
    assert_occurs!(
        Event::Jumped(_),
        Event::Dashed(_),
        Event::Blocked { .. },
        Event::GuardBroken(_),
        Event::Grabbed { .. },
        Event::Hit { cause: Cause::Throw, .. },
        Event::Charged(_),
        Event::Fired { .. },
        Event::Covered { .. },
        Event::KnockedOut { ring_out: true, .. },
        Event::KnockedOut { ring_out: false, .. },
    );
}

#[test]
fn every_move_lands_from_the_combos_to_the_ultimates() {
    for (id, the_move) in GAME.data().all::<MoveId>() {
        let lands = |played: &Played| {
            let mut latest = vec![None; played.loadouts.len()];
            played.brawl.events.iter().any(|event| match *event {
                Event::MoveStarted { seat, id, slot } => {
                    latest[seat.index()] = Some((id, slot));
                    false
                }
                Event::Hit { attacker: Some(seat), cause: Cause::Move(slot), .. } => {
                    latest[seat.index()] == Some((id, slot))
                }
                Event::Grabbed { attacker, .. } => {
                    latest[attacker.index()].is_some_and(|it| it.0 == id)
                }
                _ => false,
            })
        };
        assert!(all().any(lands), "{} never landed", the_move.id);
    }
}

#[test]
fn every_item_is_picked_up_used_thrown_and_dropped() {
    for (id, _) in GAME.data().all::<ItemId>() {
        assert_occurs!(
            Event::PickedUp(_, kind) if kind == id,
            Event::ItemUsed(_, kind) if kind == id,
            Event::ItemThrown(_, kind) if kind == id,
            Event::ItemDropped(_, kind) if kind == id,
            Event::Hit { cause: Cause::Item(kind), .. } if kind == id,
        );
    }
    assert_occurs!(Event::Healed { points: 1.., .. }, Event::Hit { cause: Cause::Blast, .. });
}

#[test]
fn every_hazard_acts_and_catches_a_bot_but_seldom() {
    for (id, stage) in GAME.data().all::<StageId>() {
        for (place, hazard) in (0..).zip(&stage.hazards) {
            let turns = count_on(
                id,
                |it| matches!(*it, Event::HazardStruck { index, .. } if index == place),
            );
            let hits = count_on(
                id,
                |it| matches!(*it, Event::Hit { cause, .. } if cause == Cause::Hazard(place)),
            );
            let is_harmless = matches!(hazard.danger, Danger::Gust { .. });
            assert!(
                (hits > 0 || is_harmless) && hits * 4 < turns,
                "{}: {hits} of {turns}",
                hazard.name
            );
        }
    }
}

#[test]
fn bots_rarely_fall_off_by_themselves() {
    for stage in stages() {
        let falls = count_on(stage, |it| matches!(it, Event::KnockedOut { .. }));
        let own_faults: usize =
            all().filter(|it| it.stage == stage).map(|it| it.brawl.unforced_falls()).sum();
        assert!(own_faults * 20 < falls, "{stage:?}: {own_faults} of {falls}");
    }
}

#[test]
fn each_character_wins_its_share_of_duels() {
    for (id, character) in GAME.data().all::<CharacterId>() {
        let winners =
            DUELS.iter().filter_map(|it| Some(it.loadouts[it.brawl.outcome.winner?.index()]));
        let wins = winners.filter(|loadout| loadout.character == id).count();
        assert!(wins * 3 >= DUELS.len(), "{} won {wins} of {}", character.id, DUELS.len());
    }
}

#[test]
fn most_duels_last_over_a_minute_and_end_before_the_clock_does() {
    let mut seconds = Vec::from_iter(DUELS.iter().map(|it| it.brawl.seconds));
    seconds.sort();
    let [short, long] = [1, 9].map(|tenths| seconds[seconds.len() * tenths / 10]);
    assert!(short >= 60 && long < usize::from(Config::default().seconds), "{seconds:?}");
}

#[test]
fn bots_change_their_input_about_as_often_as_a_person() {
    for stage in stages() {
        let played = || all().filter(|it| it.stage == stage);
        let surprises: usize = played().map(|it| it.brawl.surprises).sum();
        let seconds: usize = played().map(|it| it.brawl.seconds * it.loadouts.len()).sum();
        assert!(surprises < 8 * seconds, "{stage:?}: {surprises} changes in {seconds} seconds");
    }
}
