use std::sync::Arc;

use retick_connection::{
    ClientOptions, Connection, ConnectionThread, Enquiry, Name, RoomPhase, RoomRequest, guest,
};

use crate::bench::{Cable, Clicker, MAX_STAKE, relay, wait_until};

fn enter(cable: Cable, room: RoomRequest) -> ConnectionThread<Clicker> {
    let (name, key) = guest().unwrap();
    let connection =
        Connection::new(Arc::new(Clicker), cable, key, ClientOptions::new(name).room(room));
    let thread = connection.unwrap().spawn().unwrap();
    wait_until(&thread, |connection| connection.lobby().is_some());
    thread
}

#[track_caller]
fn result_of(round: u32, thread: &ConnectionThread<Clicker>) -> String {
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
    let relay = relay();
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
