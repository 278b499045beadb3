//! How updates travel, and what they may cost.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::super::games::{Book, Page};
use super::*;
use crate::fuzz;
use crate::limits::MAX_DATAGRAM_BYTES;
use crate::wire::{Echo, Pace, Part, Ticks, ViewNews};

/// A writer whose pages have one of `lengths`, and a streamed player who only reads them.
fn reading(rig: &mut Rig<Book>, lengths: &'static [usize], link: Conditions) -> ClientId {
    let [viewer, writer] = mixed_pair(rig, &room(2, 300), link);
    let mut rng = Rng::new(1);
    rig[viewer].set_inputs(|_, _| Page::default());
    rig[writer].set_inputs(move |_, _| {
        let length = lengths[rng.below(lengths.len() as u32) as usize];
        Page { text: (0..length).map(|_| rng.next_u32() as u8).collect(), ..Page::default() }
    });
    viewer
}

#[test]
fn an_update_goes_in_up_to_three_datagrams_and_a_longer_one_in_order() {
    let mut rig = Rig::new(Book, 1).unwrap();
    rig.set_room_options(RoomOptions::new([1; 16]).stream_bytes_per_second(1 << 20));
    let conditions = link(40).loss_percent(5.0).duplication_percent(5.0).reordering_percent(5.0);
    let viewer = reading(&mut rig, &[10, 1200, 2000, 2980], conditions);
    let counts = Rc::new(RefCell::new(BTreeSet::new()));
    let seen = counts.clone();
    rig[viewer].set_tap(move |direction, transmit| {
        if let (Direction::Down, Transmit::Datagram(bytes)) = (direction, &transmit) {
            let datagram =
                RelayDatagram::from_bytes(bytes, tag_of(bytes), Format::of::<Book>(2), Tick::ZERO);
            let part = datagram.unwrap().unwrap().view.unwrap().part;
            seen.borrow_mut().insert(part.map_or(0, |part| part.count));
        }
        vec![transmit]
    });
    finish_viewing(&mut rig, &[viewer], 300);
    assert_eq!(counts.take(), BTreeSet::from([0, 1, 2, 3]));
    assert!(rig[viewer].traffic(Direction::Down).messages > 30);
    assert!(stats(&rig, viewer).checked_ticks > 200, "{:?}", stats(&rig, viewer));
}

#[test]
fn the_longest_header_leaves_room_for_the_longest_part() {
    let part = Part::cut(&[7; Part::MAX_UPDATE_BYTES]).last();
    let datagram = RelayDatagram {
        sequence: 1,
        echo: Some(Echo { stamp: 1, held_ms: u16::MAX }),
        pace: Pace::Running { next_close_ms: i32::MIN.into() },
        loss_percent: 100,
        inputs_held: crate::limits::MAX_INPUT_LEAD_TICKS,
        ticks: Ticks::bare(Tick(5)),
        view: Some(ViewNews { edition: u8::MAX, late_inputs: u64::MAX, part }),
    };
    let format = Format::of::<Book>(2);
    let bytes = datagram.to_bytes(9, format);
    assert!(bytes.len() <= MAX_DATAGRAM_BYTES);
    assert_eq!(RelayDatagram::from_bytes(&bytes, 9, format, Tick::ZERO), Ok(Some(datagram)));
}

#[test]
fn the_budget_holds_with_the_headers_and_a_datagram_still_goes_in_each_tick() {
    const BUDGET: u64 = 4000;
    let mut rig = Rig::new(Book, 2).unwrap();
    rig.set_room_options(RoomOptions::new([1; 16]).stream_bytes_per_second(BUDGET as u32));
    let viewer = reading(&mut rig, &[200], link(40));
    let [before, after] = [50, 290].map(|tick| {
        run_to(&mut rig, tick);
        (rig[viewer].traffic(Direction::Down), rig.room().unwrap().stats().streamed_bytes)
    });
    let bytes = after.0.bytes - before.0.bytes;
    assert!((3 * BUDGET..4 * BUDGET + 500).contains(&bytes), "{bytes} bytes in 4 s");
    assert_eq!((after.1 - before.1, after.0.datagrams - before.0.datagrams), (bytes, 240));
    finish_viewing(&mut rig, &[viewer], 300);
    assert_eq!(stats(&rig, viewer).late_inputs, 0);
}

#[test]
fn a_budget_that_the_headers_would_use_up_is_raised() {
    let mut rig = open_race(3);
    rig.set_room_options(RoomOptions::new([1; 16]).stream_bytes_per_second(0));
    let [viewer, _] = mixed_pair(&mut rig, &room(2, 300), link(40));
    run_to(&mut rig, 299);
    assert!(stats(&rig, viewer).last_tick > Tick(280));
}

#[test]
fn a_warning_is_given_once_though_views_come_and_go() {
    let mut rig = Rig::new(Book, 4).unwrap();
    let viewer = reading(&mut rig, &[0], link(40));
    run_to(&mut rig, 50);
    rig.break_link(viewer);
    rig.reconnect(viewer);
    finish_viewing(&mut rig, &[viewer], 300);
    let warnings = rig.room_events().iter().filter_map(|event| match event {
        RoomEvent::StreamWarning(text) => Some(text),
        _ => None,
    });
    let warnings = Vec::from_iter(warnings);
    assert!(matches!(warnings[..], [text] if text.contains("Shelf")), "{warnings:?}");
}

#[test]
fn altered_updates_and_random_scripts_for_the_fuzzer_cause_no_panic() {
    let (game, mut rng) = (Arc::new(OPEN_RACE), Rng::new(1));
    let updates = fuzz::real_updates(&game);
    assert!(updates.iter().all(|update| fuzz::update(&game, &updates[0], update)));
    let mut applied = 0;
    for mut update in updates.iter().cycle().take(1000).cloned() {
        let at = rng.below(update.len() as u32) as usize;
        update[at] ^= 1 << rng.below(8);
        applied += u32::from(fuzz::update(&game, &updates[0], &update));
    }
    assert!((100..1000).contains(&applied), "{applied}");

    // Every other pair of lengths streams from the start. The rest may be moved there.
    for length in 400..480 {
        let byte = |_| match rng.below(12) {
            0 => rng.next_u32() as u8,
            1 => 15,
            _ => 0,
        };
        fuzz::conversation(&game, &Vec::from_iter((0..length).map(byte)));
    }
}
