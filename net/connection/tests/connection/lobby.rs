use std::sync::Arc;

use retick::Loadouts;
use retick::prelude::*;
use retick_connection::{
    ClientOptions, Connection, ConnectionThread, Enquiry, Name, RoomPhase, RoomRequest, guest,
};
use retick_relay::{Relay, RelayOptions};

use crate::bench::{Button, Cable, wait_until};

const MAX_STAKE: u8 = 9;

/// The round lasts as many ticks as its config says, and the highest stake wins.
struct Auction;

#[derive(Resource, Clone, Default)]
struct Countdown {
    ticks: u8,
}

system! {
    CountDown {
        query! {
            fn count_down(countdown: &mut ResMut<Countdown>) {
                countdown.ticks = countdown.ticks.saturating_sub(1);
            }
        }
    }
}

impl Game for Auction {
    const NAME: &'static str = "auction";

    type Input = Button;
    type Config = u8;
    type Loadout = u8;
    type Event = ();
    type Outcome = String;

    fn register(&self, world: &mut World) {
        world.add_system::<CountDown>();
    }

    fn sanitize_config(&self, ticks: u8) -> u8 {
        ticks.clamp(5, 20)
    }

    fn sanitize_loadout(&self, stake: u8) -> u8 {
        stake.min(MAX_STAKE)
    }

    fn setup(&self, world: &mut World, setup: &Setup<u8>) {
        world.set_resource(Countdown { ticks: setup.config });
    }

    fn outcome(&self, world: &World) -> Option<String> {
        let stakes = world.resource::<Loadouts<u8>>()?;
        let [first, second] = [0, 1].map(|seat| stakes.get(Seat::new(seat)));
        (world.resource::<Countdown>()?.ticks == 0).then(|| format!("{first} to {second}"))
    }
}

fn enter(cable: Cable, room: RoomRequest) -> ConnectionThread<Auction> {
    let (name, key) = guest().unwrap();
    let connection =
        Connection::new(Arc::new(Auction), cable, key, ClientOptions::new(name).room(room));
    let thread = connection.unwrap().spawn().unwrap();
    wait_until(&thread, |connection| connection.lobby().is_some());
    thread
}

#[track_caller]
fn result_of(round: u32, thread: &ConnectionThread<Auction>) -> String {
    wait_until(thread, |connection| {
        let result = connection.lobby().and_then(|lobby| lobby.result.as_ref());
        result.is_some_and(|it| it.round == round && it.tick <= connection.stats().last_tick)
    });
    let lobby = thread.lobby().unwrap();
    assert_eq!((lobby.phase, thread.stats().desyncs), (RoomPhase::Results, 0));
    lobby.result.unwrap().text
}

#[test]
fn players_list_create_join_choose_get_ready_play_and_have_a_rematch() {
    let relay = Relay::start(Auction, RelayOptions::in_memory()).unwrap();
    let list = || Enquiry::new(&relay.connector()).wait().unwrap().info.rooms;
    assert_eq!(list(), []);
    let room = RoomRequest::new(Name::new("hall").unwrap()).create_only().lobby(true);
    let host = enter(Cable::to(&relay), room);
    wait_until(&host, |_| list().first().is_some_and(|room| room.free_seats == 1));
    let cable = Cable::to(&relay);
    let friend =
        enter(cable.clone(), RoomRequest::new(list()[0].name.parse().unwrap()).join_only());

    host.set_config(&200).unwrap();
    host.set_loadout(&3).unwrap();
    host.set_ready(true);
    friend.set_loadout(&200).unwrap();
    wait_until(&friend, |connection| {
        let lobby = connection.lobby().unwrap();
        lobby.seats[0].is_ready && lobby.seats[1].loadout == Some(MAX_STAKE)
    });
    let lobby = friend.lobby().unwrap();
    assert_eq!((lobby.phase, lobby.config), (RoomPhase::Lobby, Some(20)));
    assert_eq!(lobby.leader.as_ref(), Some(host.lock().name()));
    friend.set_ready(true);
    assert_eq!([result_of(1, &host), result_of(1, &friend)], ["3 to 9"; 2]);

    // What is chosen with no link counts once there is one again.
    cable.cut();
    friend.set_loadout(&1).unwrap();
    friend.set_ready(true);
    cable.plug(&relay);
    wait_until(&host, |connection| connection.lobby().unwrap().seats[1].is_ready);
    host.set_ready(true);
    assert_eq!([result_of(2, &host), result_of(2, &friend)], ["3 to 1"; 2]);

    host.start_now();
    assert_eq!(result_of(3, &friend), "3 to 1");
}
