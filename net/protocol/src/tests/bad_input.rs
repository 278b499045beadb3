//! Packets that no sound peer would send.

use retick::ecs::State;

use super::*;
use crate::inputs::InputBytes;
use crate::limits::{MAX_CLIENT_MESSAGE_BYTES, MAX_INPUT_LEAD_TICKS};
use crate::wire::InputRun;

fn bytes(pad: Pad) -> InputBytes {
    InputBytes::from_slice(&pad.to_bytes())
}

#[test]
fn inputs_that_arrive_twice_or_out_of_order_are_taken_once_in_order() {
    let mut rig = race(1);
    let messy = link(80).jitter_ms(30).duplication_percent(50.0).reordering_percent(30.0);
    let ids = fill::<2>(&mut rig, 250, messy);
    let mut aim = 0;
    rig[ids[0]].set_inputs(move |_, _| {
        aim += 1;
        Pad { aim, ..Pad::default() }
    });
    let aims: Vec<_> = watch_seat(&mut rig, 0, 250).iter().map(|pad| pad.unwrap().aim).collect();
    finish(&mut rig, &ids, 250);
    let wrong = (1..).zip(&aims).filter(|&(tick, &aim)| u32::from(aim) != tick).count() as u64;
    assert!(wrong == stats(&rig, ids[0]).late_inputs && wrong < 8, "{wrong}: {aims:?}");
    let traffic = rig[ids[0]].traffic(Direction::Up);
    assert!(traffic.duplicated > 50 && traffic.held_back > 50);
}

#[test]
fn inputs_that_rewrite_a_tick_or_lie_far_in_the_past_or_future_are_ignored() {
    let mut rig = race(2);
    rig.set_room_options(RoomOptions::new([1; 16]).start_tick(Tick(50_000)));
    let ids = fill::<2>(&mut rig, 50_500, link(40));
    rig[ids[0]].set_inputs(idle);
    let format = Format::of::<Race>(2);
    rig[ids[0]].set_tap(move |direction, transmit| {
        let (Direction::Up, Transmit::Datagram(sent)) = (direction, &transmit) else {
            return vec![transmit];
        };
        let tag = tag_of(sent);
        let sent = ClientDatagram::from_bytes(sent, tag, format, Tick(50_000)).unwrap().unwrap();
        let stray = sent.runs.iter().flat_map(|run| {
            let newest = run.first + (run.inputs.len() as u64 - 1);
            [newest, newest - 30_000, newest + MAX_INPUT_LEAD_TICKS + 1, newest + 30_000].map(
                |first| {
                    let inputs = vec![bytes(Pad { fire: true, ..Pad::default() })];
                    let runs = vec![InputRun { seat: run.seat, first, inputs }];
                    Transmit::Datagram(
                        ClientDatagram { runs, ..sent.clone() }.to_bytes(tag, format),
                    )
                },
            )
        });
        [transmit.clone()].into_iter().chain(stray).collect()
    });
    assert_eq!(watch_seat(&mut rig, 0, 50_500), [Some(Pad::default()); 500]);
    finish(&mut rig, &ids, 50_500);
}

#[test]
fn a_datagram_that_breaks_the_rules_ends_that_connection_alone() {
    type Edit = fn(&mut ClientDatagram);
    let edits: [(Edit, &str); 4] = [
        (
            |sent| sent.runs.iter_mut().for_each(|run| run.seat = Seat::new(1)),
            "another player's seat",
        ),
        (
            |sent| sent.runs.iter_mut().for_each(|run| run.seat = Seat::new(63)),
            "another player's seat",
        ),
        (|sent| sent.received = sent.received + 500, "a tick that has not closed"),
        (
            |sent| {
                sent.runs.iter_mut().flat_map(|run| &mut run.inputs).for_each(|input| input[3] = 7)
            },
            "not of the game's input type",
        ),
    ];
    for (edit, text) in edits {
        let mut rig = race(3);
        let [rogue, other] = fill(&mut rig, 200, link(40));
        rig[other].set_inputs(idle);
        run_to(&mut rig, 50);
        edit_uplink(&mut rig, rogue, move |datagram| {
            edit(datagram);
            true
        });
        assert!(watch_seat(&mut rig, 1, 150)[10..].iter().all(|pad| *pad == Some(Pad::default())));
        assert_closed(&mut rig, rogue, CloseKind::Malformed, text);
        finish(&mut rig, &[other], 200);
        assert_undisturbed(&rig, &[other]);
    }
}

#[test]
fn the_relay_sanitizes_an_input_and_tells_its_sender() {
    let mut rig = race(4);
    let ids = fill::<2>(&mut rig, 100, link(40));
    edit_uplink(&mut rig, ids[0], |datagram| {
        let inputs = datagram.runs.iter_mut().flat_map(|run| &mut run.inputs);
        inputs.for_each(|input| *input = bytes(Pad { x: 127, ..Pad::default() }));
        true
    });
    assert_eq!(watch_seat(&mut rig, 0, 100), [Some(Pad { x: 100, ..Pad::default() }); 100]);
    finish(&mut rig, &ids, 100);
}

#[test]
fn an_oversized_message_is_refused() {
    let mut rig = race(5);
    let [rogue, other] = fill(&mut rig, 100, link(0));
    run_to(&mut rig, 10);
    rig.inject(rogue, Direction::Up, Transmit::Message(vec![3; MAX_CLIENT_MESSAGE_BYTES + 1]));
    assert_closed(&mut rig, rogue, CloseKind::Malformed, "too long");
    finish(&mut rig, &[other], 100);
}

pub(super) fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.below(bytes.len() as u32) as usize;
    match rng.below(5) {
        0 => bytes.truncate(at),
        1 => bytes.extend((0..=rng.below(1200)).map(|_| rng.next_u32() as u8)),
        2 => bytes[at..].fill_with(|| rng.next_u32() as u8),
        3 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
        _ => bytes[at] ^= 1 << rng.below(8),
    }
}

#[test]
fn damaged_packets_never_panic_and_the_other_players_go_on() {
    let mut kinds = Vec::new();
    // Many short matches, since a room soon makes a client wait that keeps reconnecting.
    for seed in 0..96 {
        // The victim desyncs all the time, so that snapshots and requests are damaged too.
        let rules = Rules { round_ticks: 40, fault: (5, 5), ..Rules::default() };
        let (mut rig, room) = (race(seed), room(2, 300).config::<Race>(&rules));
        let other = join(&mut rig, player("other", &room), link(10));
        let faulty = Race { build: Build::Faulty, ..RACE };
        let victim = join_with(&mut rig, faulty, player("victim", &room), link(10));
        run_to(&mut rig, 1);

        let (mut rng, way) = (Rng::new(seed), [Direction::Up, Direction::Down][seed as usize % 2]);
        rig[victim].set_tap(move |direction, mut transmit| {
            match &mut transmit {
                Transmit::Datagram(bytes) if direction == way && rng.below(5) == 0 => {
                    damage(bytes, &mut rng)
                }
                Transmit::Message(bytes) if direction == way && rng.below(6) == 0 => {
                    damage(bytes, &mut rng)
                }
                _ => {}
            }
            vec![transmit]
        });
        while closed(&rig) < 290 {
            rig.run_for(ms(50));
            if let Status::Closed(reason) = rig[victim].predictor().status() {
                kinds.push(reason.kind());
                rig.reconnect(victim);
            }
        }
        finish(&mut rig, &[other], 300);
        assert_undisturbed(&rig, &[other]);
    }
    assert!(kinds.len() > 300, "{}", kinds.len());
    for kind in [CloseKind::Malformed, CloseKind::BadSignature, CloseKind::BadSnapshot] {
        assert!(kinds.contains(&kind), "nothing led to {kind:?}");
    }
}
