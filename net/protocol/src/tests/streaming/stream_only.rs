//! What makes a room stream-only, and what it then keeps back.

use retick::Identity;
use retick::replay::RecorderOptions;

use super::super::desyncs::edit_relay_messages;
use super::super::joust::{JOUST, Joust, horse};
use super::*;
use crate::load::LightClient;
use crate::wire::{self, ClientMessage, Mismatch, RelayMessage};
use crate::{ConnectionId, Handshake, HandshakeStep, Room};

fn is_stream_only<G: Game>(rig: &Rig<G>) -> bool {
    rig.room().unwrap().summary(rig.now(), &Name::default_room()).is_stream_only
}

#[test]
fn the_game_the_relay_or_the_creator_has_everyone_streamed() {
    let plain = room(2, 60);
    for (game, by_relay, room) in [
        (SECRET_RACE, false, plain.clone()),
        (OPEN_RACE, true, plain.clone()),
        (OPEN_RACE, false, plain.clone().stream_only(true)),
    ] {
        let mut rig = Rig::new(game, 1).unwrap();
        rig.set_room_options(RoomOptions::new([1; 16]).stream_only(by_relay));
        let ids = [player("a", &room), player("fan", &plain).spectate(true), player("b", &plain)]
            .map(|options| join(&mut rig, options, link(40)));
        assert!(is_stream_only(&rig));
        finish_viewing(&mut rig, &ids, 60);
        let sees_other = distance(rig[ids[0]].predictor().simulation().unwrap(), 1).is_some();
        assert_eq!(sees_other, game.streams == OPEN_RACE.streams);
    }
}

#[test]
fn the_creator_does_not_choose_the_seed() {
    let first_crc = |room: RoomRequest| {
        let mut rig = open_race(1);
        join(&mut rig, player("creator", &room), link(0));
        rig.room().unwrap().simulation().checksum()
    };
    let seeded = |seed| room(2, 60).seed(seed);
    assert_ne!(first_crc(seeded(1)), first_crc(seeded(2)));
    assert_eq!(first_crc(seeded(1).stream_only(true)), first_crc(seeded(2).stream_only(true)));
}

#[test]
fn it_outlives_the_relay_in_a_lobby_and_in_a_match() {
    let (mut rig, plain) = (open_race(2), room(2, 200).lobby(true));
    rig.record(RecorderOptions::default());
    let creator = join(&mut rig, player("creator", &plain.clone().stream_only(true)), link(40));
    let guest = join(&mut rig, player("guest", &plain), link(40));
    assert_eq!(restart(&mut rig, &[guest, creator]), None);
    assert!(is_stream_only(&rig));
    [creator, guest].into_iter().for_each(|id| rig[id].predictor_mut().set_ready(true));
    run_to(&mut rig, 100);
    assert!(restart(&mut rig, &[guest, creator]).is_some());
    let late = join(&mut rig, player("late", &plain).spectate(true), link(40));
    finish_viewing(&mut rig, &[creator, guest, late], 200);
}

#[test]
fn asking_for_a_snapshot_or_an_inquiry_gets_nothing() {
    let mut rig = Rig::new(SECRET_RACE, 3).unwrap();
    let options = RoomOptions::new([1; 16]).stopwatch(|| {
        thread_local!(static TIME: std::cell::Cell<u64> = const { std::cell::Cell::new(0) });
        ms(TIME.replace(TIME.get() + 1))
    });
    rig.set_room_options(options);
    let [prier, _] = fill(&mut rig, 200, link(40));
    run_to(&mut rig, 50);
    edit_relay_messages(&mut rig, prier, |message| {
        assert!(
            matches!(message, RelayMessage::Update { .. } | RelayMessage::Lobby(_)),
            "{message:?}"
        );
        vec![message]
    });
    // The first admission's tag follows the low bits of the match's id.
    let tag = rig.room().unwrap().match_id().id as Tag + 1;
    let mismatch = Some(Mismatch { tick: Tick(40), crc: 0, untracked: true });
    let ask = |rig: &mut Rig<Race>, message: ClientMessage| {
        rig.inject(prier, Direction::Up, Transmit::Message(wire::tagged(tag, &message)));
    };
    ask(&mut rig, ClientMessage::SnapshotRequest { mismatch, not_after: None });
    ask(&mut rig, ClientMessage::OpenInquiry { number: 1, first: Vec::new() });
    run_to(&mut rig, 190);
    let stats = rig.room().unwrap().stats();
    assert_eq!((stats.snapshots, stats.desyncs, stats.declined_inquiries), (2, 0, 0));
    assert!(stats.view_time > Duration::ZERO);
    // The relay was listening.
    ask(&mut rig, ClientMessage::Inputs(vec![0xff; 3]));
    assert_closed(&mut rig, prier, CloseKind::Malformed, "");
}

#[test]
fn a_newcomer_is_not_shown_what_its_seat_saw_before_it_came() {
    let (mut rig, room) = (Rig::new(SECRET_RACE, 4).unwrap(), room(2, 1000));
    let [_, leaver] = fill(&mut rig, 1000, link(40));
    run_to(&mut rig, 50);
    rig[leaver].predictor_mut().leave();
    run_to(&mut rig, 55);
    let newcomer = join(&mut rig, player("newcomer", &room).stop_at(Tick(65)), link(0));
    rig.break_link(newcomer);
    run_to(&mut rig, 80);
    rig.reconnect(newcomer);
    assert_closed(&mut rig, newcomer, CloseKind::TickPassed, "at tick 80");
}

#[test]
fn the_lobby_hides_others_loadouts_and_the_roster_all_crcs() {
    let (mut rig, room) = (Rig::new(JOUST, 5).unwrap(), room(2, 60).stream_only(true));
    let ids = [("a", 3), ("b", 4)].map(|(name, speed)| {
        join(&mut rig, player(name, &room).loadout::<Joust>(&horse(speed)).roster(name), link(40))
    });
    finish_viewing(&mut rig, &ids, 60);
    let loadouts = ids.map(|id| {
        let seats = &rig[id].predictor().lobby().unwrap().seats;
        [0, 1].map(|seat| seats[seat].loadout.clone())
    });
    assert_eq!(loadouts, [[Some(horse(3)), None], [None, Some(horse(4))]]);
    let members = &rig[ids[0]].predictor().roster().unwrap().members;
    let crcs = members.iter().map(|member| (member.finished.unwrap().crc, member.relay_crc));
    assert_eq!(Vec::from_iter(crcs), [(0, None); 2]);
}

#[test]
fn a_light_client_follows_its_view_to_the_last_tick() {
    let (game, link) = (Arc::new(SECRET_RACE), ConnectionId(0));
    let options = player("light", &room(1, 300));
    let (key, mut now) = (Rig::<Race>::key_of(options.name()), Duration::ZERO);
    let mut client = LightClient::new(now, game.clone(), key, options, [0; 32]).unwrap();
    let mut handshake =
        Handshake::new(now, Arc::new(Identity::of(&game).unwrap()), [0; 32], [0; 32]);
    let mut room = loop {
        let Some(Transmit::Message(message)) = client.poll_transmit() else {
            panic!("it is silent")
        };
        match handshake.handle_message(&message).unwrap() {
            HandshakeStep::Reply(reply) => client.handle_message(now, &reply),
            HandshakeStep::Done(applicant) => {
                let mut room = Room::new(game, &applicant, RoomOptions::new([1; 16])).unwrap();
                room.join(now, link, applicant).unwrap();
                break room;
            }
            HandshakeStep::Enquiry => panic!("it only asks"),
        }
    };
    while now < Duration::from_secs(7) {
        now += ms(2);
        room.poll(now);
        while let Some((_, transmit)) = room.poll_transmit() {
            match transmit {
                Transmit::Datagram(bytes) => client.handle_datagram(now, &bytes),
                Transmit::Message(bytes) => client.handle_message(now, &bytes),
                Transmit::Close(reason) => panic!("{reason}"),
            }
        }
        client.poll(now, |_| Pad::default());
        while let Some(Transmit::Datagram(bytes)) = client.poll_transmit() {
            room.handle_datagram(now, link, &bytes);
        }
    }
    let ClientStats { mode, last_tick, .. } = client.stats();
    assert_eq!((mode, last_tick, room.stats().late_inputs), (Mode::Stream, Tick(300), 0));
}

#[test]
fn what_a_waiting_room_showed_is_dealt_again_at_the_start() {
    let is_dealt_again = |room: RoomRequest| {
        let mut rig = open_race(1);
        join(&mut rig, player("a", &room), link(0));
        let rng_at = |rig: &Rig<Race>, tick| {
            let world = rig.room().unwrap().simulation().world();
            world.at(Tick(tick)).unwrap().resource::<retick::math::Rng>().cloned()
        };
        let shown = rng_at(&rig, 0);
        join(&mut rig, player("b", &room), link(0));
        run_to(&mut rig, 1);
        assert_eq!(crate::output::round_number(rig.room().unwrap().simulation()), 1);
        rng_at(&rig, 1) != shown
    };
    assert!(is_dealt_again(room(2, 60).stream_only(true)));
    assert!(!is_dealt_again(room(2, 60)));
}
