//! After an event is heard, it is confirmed or cancelled, once.

use retick::Tick;
use retick_bridge::{ConnectionState, Session};

use crate::gallery::Gallery;
use crate::gallery::Word::{Cancelled, Confirmed, Heard};
use crate::gallery::game::{Deed, News, Range};

const HIT: Deed = Deed::Hit(1, 10);

fn hit(damage: u8) -> News {
    News::Hit { target: 1, damage }
}

#[test]
fn a_hit_that_is_run_five_times_is_one_sound_and_one_confirmation() {
    let mut gallery = Gallery::new(0);
    gallery.idle(49).confirm(45);
    for _ in 0..5 {
        gallery.rewind(49).step(&[HIT]).idle(3).update();
    }
    assert_eq!(gallery.words(), [(Heard, 50, hit(10))]);
    assert_eq!(gallery.settle().words(), [(Heard, 50, hit(10)), (Confirmed, 50, hit(10))]);
    assert_eq!(gallery.log().words[0].0, gallery.log().words[1].0);
}

#[test]
fn a_hit_that_a_correction_removes_is_cancelled_once_when_it_can_no_longer_return() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[HIT]).update();
    gallery.rewind(0).idle(12).confirm(8).update();
    assert_eq!(gallery.words().len(), 1);
    gallery.confirm(9).update();
    assert_eq!(gallery.words(), [(Heard, 1, hit(10)), (Cancelled, 1, hit(10))]);
    assert_eq!(gallery.settle().words().len(), 2);
}

#[test]
fn a_confirmed_only_event_fires_once_after_confirmation_and_never_if_it_was_wrong() {
    let mut gallery = Gallery::new(0);
    for points in [1, 2, 2] {
        gallery.rewind(0).idle(1).step(&[Deed::Score(points)]).idle(1).confirm(1).update();
    }
    assert_eq!(gallery.words(), []);
    gallery.confirm(2).update();
    let scored = [(Heard, 2, News::Scored(2)), (Confirmed, 2, News::Scored(2))];
    assert_eq!(gallery.words(), scored);
    assert_eq!(gallery.settle().words(), scored);
}

#[test]
fn a_hit_whose_damage_and_tick_shift_is_still_one_hit() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[HIT]).update();
    gallery.rewind(0).step(&[Deed::Hit(1, 12)]).update();
    gallery.rewind(0).idle(2).step(&[Deed::Hit(1, 7)]).settle();
    assert_eq!(gallery.words(), [(Heard, 1, hit(10)), (Confirmed, 3, hit(7))]);
}

#[test]
fn another_key_or_another_variant_is_another_event() {
    for other in [Deed::Hit(2, 10), Deed::Graze(1)] {
        let mut gallery = Gallery::new(0);
        gallery.step(&[HIT]).update();
        let words = gallery.rewind(0).step(&[other]).settle().words();
        assert!(words.iter().map(|it| it.0).eq([Heard, Heard, Confirmed, Cancelled]), "{words:?}");
    }
}

#[test]
fn two_equal_events_in_a_tick_are_two_and_one_of_them_can_be_cancelled() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[HIT, HIT]).update();
    let words = gallery.rewind(0).step(&[HIT]).settle().words();
    assert_eq!(words, [Heard, Heard, Confirmed, Cancelled].map(|word| (word, 1, hit(10))));
}

#[test]
fn a_new_event_does_not_take_the_place_of_one_that_stayed() {
    let mut gallery = Gallery::new(0);
    gallery.idle(2).step(&[HIT]).update();
    gallery.rewind(0).step(&[HIT]).idle(1).step(&[Deed::Hit(1, 5), HIT]).update();
    assert_eq!(gallery.words(), [(Heard, 3, hit(10)), (Heard, 1, hit(10)), (Heard, 3, hit(5))]);
}

#[test]
fn no_event_is_lost_when_no_frame_runs_for_longer_than_the_history() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[HIT]).update();
    for tick in 2..=500 {
        gallery.step(&[HIT]).confirm(tick);
    }
    let words = gallery.settle().words();
    for word in [Heard, Confirmed] {
        assert!(words.iter().filter(|it| it.0 == word).map(|it| it.1).eq(1..=500));
    }
    assert_eq!(words.len(), 1000);
}

#[test]
fn a_snapshot_cancels_what_it_skips_and_repeats_nothing_after_it() {
    let mut gallery = Gallery::new(0);
    let snapshot = gallery.step(&[Deed::Graze(1)]).idle(1).hands().simulation.snapshot();
    gallery.step(&[HIT]).update();
    gallery.hands().load(&snapshot);
    let (grazed, words) = (News::Grazed(1), gallery.step(&[HIT]).settle().words());
    assert_eq!(words[2..], [(Confirmed, 3, hit(10)), (Cancelled, 1, grazed)]);
}

#[test]
fn a_timeline_that_goes_back_cancels_what_was_pending_and_its_ticks_are_new() {
    let mut gallery = Gallery::new(0);
    let start = gallery.hands().simulation.snapshot();
    gallery.step(&[HIT]).idle(3).step(&[HIT]).confirm(4).update();
    gallery.hands().load(&start);
    gallery.step(&[HIT]).confirm(1).update();
    let expected = [(Heard, 1, hit(10)), (Confirmed, 1, hit(10)), (Cancelled, 5, hit(10))];
    assert_eq!(gallery.words()[3..], expected);
}

#[test]
fn a_seek_fires_none_of_the_events_on_its_way() {
    let mut gallery = Gallery::new(0);
    for _ in 0..40 {
        gallery.step(&[HIT, Deed::Score(1)]);
    }
    gallery.confirm(40).hands().reset = Some(Tick(40));
    gallery.update();
    assert_eq!(gallery.words(), []);
    gallery.step(&[HIT]).update();
    assert_eq!(gallery.words(), [(Heard, 41, hit(10))]);
}

#[test]
fn the_end_of_a_session_cancels_what_was_pending() {
    let mut gallery = Gallery::new(0);
    gallery.step(&[HIT]).update();
    gallery.begin(0);
    gallery.step(&[HIT]).update();
    gallery.world_mut().remove_resource::<Session<Range>>();
    gallery.update();
    gallery.update();
    assert_eq!(gallery.words(), [Heard, Cancelled, Heard, Cancelled].map(|it| (it, 1, hit(10))));
    assert_ne!(gallery.log().words[0].0, gallery.log().words[2].0);
}

#[test]
fn a_match_that_stops_cancels_what_was_pending_and_is_silent_until_a_seek() {
    for state in [ConnectionState::Ended, ConnectionState::Failed] {
        let mut gallery = Gallery::new(0);
        gallery.step(&[HIT]).step(&[HIT]).update();
        gallery.confirm(1).hands().state = state;
        (0..3).for_each(|_| gallery.update());
        assert_eq!(gallery.words()[2..], [(Confirmed, 1, hit(10)), (Cancelled, 2, hit(10))]);

        let hands = gallery.hands();
        (hands.state, hands.reset) = (ConnectionState::Playing, Some(Tick(1)));
        gallery.update();
        assert_eq!(gallery.words()[4..], [(Heard, 2, hit(10))]);
    }
}
