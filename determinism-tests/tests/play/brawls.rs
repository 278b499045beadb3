//! The whole game over bad links, as each client's own world shows it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use retick::ecs::Past;
use retick::{Seat, Tick};
use retick_arena::{
    Arena, Config, Event, Fighter, Health, Outcome, Score, Slot, Stocks, TICKS_PER_SECOND,
};
use retick_connection::{
    ClientEvent, ClientOptions, Connection, ConnectionThread, Name, RoomRequest, Status, guest,
};
use retick_transport::quic::{Conditions, QuicConnector, Trust};

use crate::bench::{Bench, Networked, networked};

/// Round trips in milliseconds, and losses in percent.
const LINKS: [(u32, u32); 4] = [(80, 2), (80, 5), (150, 2), (150, 5)];
const PLAY_SECONDS: u16 = 12;
const LAST_TICK: Tick = Tick((PLAY_SECONDS as u64 + 1) * TICKS_PER_SECOND as u64);
const PATIENCE: Duration = Duration::from_secs(120);

/// The network decides what the bots do. With many items and little health, any few seconds have it all.
fn hurried_game() -> Networked {
    let mut data = Arena::default().data().clone();
    (data.rules.round.countdown_ticks, data.rules.round.results_ticks) = (10, 10);
    data.rules.items.interval_ticks = 30;
    data.characters.iter_mut().for_each(|character| character.health = 15);
    networked(Arena::with_data(data))
}

type Board = Vec<(Seat, Health, Stocks, Score)>;

fn board(world: Past<'_>) -> Board {
    let line = |(it, fighter): (_, &Fighter)| -> Option<(Seat, Health, Stocks, Score)> {
        Some((fighter.seat, *world.get(it)?, *world.get(it)?, *world.get(it)?))
    };
    world.iter::<Fighter>().map(|fighter| line(fighter).unwrap()).collect()
}

/// What one client has shown of confirmed ticks.
#[derive(Default)]
struct Seen {
    boards: BTreeMap<Tick, Board>,
    events: Vec<Event>,
    outcome: Option<Outcome>,
}

impl Seen {
    fn update(&mut self, connection: &mut Connection<Networked>) {
        while let Some(event) = connection.poll_event() {
            if let ClientEvent::RoundEnded { outcome, .. } = event {
                self.outcome.get_or_insert(outcome);
            }
        }
        let Some((simulation, confirmed)) =
            connection.simulation().zip(connection.confirmed_tick())
        else {
            return;
        };
        let first = self.boards.last_key_value().map_or(Tick::ZERO, |(tick, _)| tick.next());
        for world in (first.0..=confirmed.0).filter_map(|it| simulation.world().at(Tick(it)).ok()) {
            self.boards.insert(world.tick(), board(world));
            self.events.extend(simulation.events(world.tick()));
        }
    }
}

struct Player {
    thread: ConnectionThread<Networked>,
    seen: Arc<Mutex<Seen>>,
}

impl Player {
    fn join(bench: &Bench, (rtt, loss): (u32, u32), seed: u64) -> Self {
        let config = Config::default().with_stocks(9).with_seconds(PLAY_SECONDS);
        let room = RoomRequest::new(Name::new(&format!("rtt{rtt}-loss{loss}")).unwrap());
        let room = room.seats(4).bots(2).config::<Networked>(&config).last_tick(LAST_TICK);
        // The outcome must still stand for a client that skips ahead.
        let room = room.round_pause(Duration::from_secs(5));
        let conditions = Conditions::new(rtt.into(), 0.0, loss.into()).unwrap().with_seed(seed);
        let trust = Trust::Only(bench.relay.as_ref().unwrap().fingerprint());
        let connector = QuicConnector::new(bench.address.into(), trust).with_conditions(conditions);
        let ((name, key), seen) = (guest().unwrap(), Arc::<Mutex<Seen>>::default());
        let (options, shared) = (ClientOptions::new(name).room(room), seen.clone());
        let connection = Connection::new(Arc::new(hurried_game()), connector, key, options)
            .unwrap()
            .with_bot(seed)
            .on_poll(move |connection| shared.lock().unwrap().update(connection));
        Self { thread: connection.spawn().unwrap(), seen }
    }

    fn finish(self) -> Seen {
        let (status, stats) = (self.thread.wait_until_over(PATIENCE), self.thread.stats());
        assert!(matches!(status, Status::Finished(_)), "{status}");
        assert!(stats.desyncs == 0 && stats.rollbacks > 0, "{stats:?}");
        std::mem::take(&mut *self.seen.lock().unwrap())
    }
}

#[test]
fn on_bad_links_two_clients_show_the_same_health_stocks_score_and_result() {
    let bench = Bench::with_game(hurried_game());
    let rooms = LINKS.map(|link| (link, [1, 2].map(|seed| Player::join(&bench, link, seed))));
    for (link, players) in rooms {
        let [one, other] = players.map(Player::finish);
        // A client that a busy machine holds up skips ahead by a snapshot.
        let both =
            one.boards.iter().filter_map(|(tick, it)| Some((tick, it, other.boards.get(tick)?)));
        assert!(both.clone().count() as u64 > LAST_TICK.0 / 2, "{link:?}");
        both.for_each(|(tick, ours, theirs)| assert_eq!(ours, theirs, "{link:?}, tick {tick}"));
        assert!(one.outcome.is_some(), "{link:?}");
        assert_eq!(one.outcome, other.outcome, "{link:?}");

        for Seen { events, .. } in [one, other] {
            let expect = |what, is: fn(&Event) -> bool| {
                assert!(events.iter().any(is), "no {what} at {link:?}");
            };
            expect("item", |it| matches!(it, Event::PickedUp(..)));
            expect("special", |it| matches!(it, Event::MoveStarted { slot: Slot::Special, .. }));
            expect("hazard", |it| matches!(it, Event::HazardStruck { .. }));
            expect("knockout", |it| matches!(it, Event::KnockedOut { .. }));
        }
    }
}
