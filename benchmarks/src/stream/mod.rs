//! What streaming the hunt costs a relay, in bytes and in time. Sockets and encryption are left out.

mod room;
mod scene;
mod witness;
mod wood;

use retick_hunt::{Config, Scores};

use self::room::{Figures, Room, TICKS_PER_SECOND};
use self::scene::{SEATS, Scene};
use self::wood::Wood;
use crate::table::{Table, count, judged, number};

const SECONDS: usize = 10;
/// Several times the longest wait.
const BUDGET_SECONDS: usize = 30;
const BUDGET_CLIENTS: u8 = 4;
const DEFAULT_BUDGET: u32 = 64 * 1024;
const NO_BUDGET: u32 = u32::MAX;
const MAX_GROWTH: f64 = 1.5;
/// A client starts with a quarter of a second's budget in hand, and can save up as much.
const MAX_BURST: f64 = 1.25;
const ROUND_TICKS: u64 = 660;

pub fn report() {
    visible_changes();
    unseen_world();
    unseen_changes();
    budget();
    whole_room();
}

/// The rooms take turns by the second, so that a noisy moment hits all of them alike.
fn play(seconds: usize, rooms: &mut [Room]) -> Vec<Figures> {
    for _ in 0..seconds {
        rooms.iter_mut().for_each(Room::play_a_second);
    }
    rooms.iter().map(Room::figures).collect()
}

fn visible_changes() {
    let table = Table::begin(
        "Streaming to each of 64 hunters who stand together, with no budget",
        &["Walking", "Bytes a second", "÷ first row", "µs a tick", "÷ first row"],
    );
    let walkers = [0, 4, 16, 64];
    let figures = play(
        SECONDS,
        &mut walkers
            .map(|walkers| Room::new(Scene::crowd(Config::default(), walkers), SEATS, NO_BUDGET)),
    );
    for (walkers, row) in walkers.iter().zip(&figures) {
        let (bytes, time) = (row.bytes_per_second, row.micros_per_client);
        let ratios = (bytes / figures[0].bytes_per_second, time / figures[0].micros_per_client);
        table.row(&walkers.to_string(), &[bytes, ratios.0, time, ratios.1].map(number));
    }
}

fn unseen_world() {
    let table = Table::begin(
        "The same match of 64 bots, among ten times the scenery",
        &["For each client", "Among 10,000", "Among 100,000", "Ratio, under 1.5"],
    );
    // The plots stay 4 m wide, so the middle of the large map is the small map.
    let configs = [Config::default(), Config::default().with_scenery(100_000).with_metres(1272)];
    for clients in [SEATS, 1] {
        let mut rooms =
            configs.map(|config| Room::new(Scene::bots(config), clients, DEFAULT_BUDGET));
        let figures = play(SECONDS, &mut rooms);
        let [small, large] = rooms.each_ref().map(|room| room.world().resource::<Scores>());
        assert_eq!(small, large, "both maps must see the same match");
        let row = |what: &str, figure: fn(&Figures) -> f64| {
            let (small, large) = (figure(&figures[0]), figure(&figures[1]));
            let verdict = judged(number(large / small), large / small <= MAX_GROWTH);
            table.row(
                &format!("{what}, {clients} streamed"),
                &[number(small), number(large), verdict],
            );
        };
        row("bytes a second", |figures| figures.bytes_per_second);
        row("µs a tick", |figures| figures.micros_per_client);
    }
}

fn unseen_changes() {
    let table = Table::begin(
        "Streaming to 64 hunters of whom 16 walk, while deer move out of their sight",
        &["Deer", "Bytes a second", "µs a tick, first client", "Each further one"],
    );
    for deer in [0, 1000, 10_000] {
        let room = |clients| {
            Room::new(Scene::crowd_in(Wood { deer }, Config::default(), 16), clients, NO_BUDGET)
        };
        let figures = play(SECONDS, &mut [1, SEATS].map(room));
        let (first, clients) = (figures[0].micros_per_client, f64::from(SEATS));
        let further = (figures[1].micros_per_client * clients - first) / (clients - 1.0);
        table
            .row(&count(deer as usize), &[figures[1].bytes_per_second, first, further].map(number));
    }
}

fn budget() {
    let table = Table::begin(
        "On a budget: a crowd of 64 that walks, a brawl of 64 bots, and that brawl in three rounds",
        &[
            "Budget, in bytes a second",
            "Mean",
            "Most in any second",
            "÷ budget, up to 1.25",
            "Longest wait, ms",
        ],
    );
    // Waits are timed by filtering the whole world in each tick, so this is only the map's middle.
    let middle = Config::default().with_scenery(400).with_metres(80);
    let scenes: [(&str, &dyn Fn() -> Scene); 3] = [
        ("crowd", &|| Scene::crowd(middle, SEATS)),
        ("brawl", &|| Scene::bots(middle)),
        ("rounds", &|| Scene::bots(middle).with_rounds_of(ROUND_TICKS)),
    ];
    for (name, scene) in scenes {
        for budget in [None, Some(16 * 1024), Some(4 * 1024)] {
            let room = Room::new(scene(), BUDGET_CLIENTS, budget.unwrap_or(NO_BUDGET));
            let row = play(BUDGET_SECONDS, &mut [room.timing_waits()]).remove(0);
            let share = budget.map(|budget| row.most_bytes_in_a_second as f64 / f64::from(budget));
            let cells = [
                number(row.bytes_per_second),
                count(row.most_bytes_in_a_second),
                share.map_or(number(None), |share| judged(number(share), share <= MAX_BURST)),
                count(row.longest_wait_ticks * 1000 / TICKS_PER_SECOND),
            ];
            let budget = budget.map_or("none".to_owned(), |budget| count(budget as usize));
            table.row(&format!("{name}, {budget}"), &cells);
        }
    }
}

fn whole_room() {
    let table = Table::begin(
        "A room of 64 streamed clients at the default budget, in microseconds a tick",
        &[
            "Hunters",
            "Step",
            "Observe",
            "Updates",
            "All ÷ 60 Hz",
            "Bytes a second each",
            "In order",
        ],
    );
    let scenes = [Scene::bots(Config::default()), Scene::crowd(Config::default(), SEATS)];
    let figures = play(SECONDS, &mut scenes.map(|scene| Room::new(scene, SEATS, DEFAULT_BUDGET)));
    for (name, row) in ["bots in a match", "all walk in sight of each other"].iter().zip(figures) {
        let [step, observe, updates] = row.micros;
        let share = (step + observe + updates) * TICKS_PER_SECOND as f64 / 1e4;
        let cells = [
            number(step),
            number(observe),
            number(updates),
            format!("{share:.1}%"),
            number(row.bytes_per_second),
            format!("{:.1}%", row.ordered_share * 100.0),
        ];
        table.row(name, &cells);
    }
}
