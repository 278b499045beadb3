//! Stamping inputs with their view delay, and the relay's cap on it.

use retick::stream::ViewDelay;

use super::super::games::{Book, Page};
use super::*;

fn confirmed_delay(rig: &Rig<Book>, seat: usize) -> ViewDelay {
    rig.room().unwrap().simulation().inputs().seats()[seat].as_ref().unwrap().view_delay
}

#[test]
fn an_input_counts_its_delay_from_the_view_or_from_what_is_drawn() {
    let mut rig = Rig::new(Book, 1).unwrap();
    let ids @ [viewer, _] = mixed_pair(&mut rig, &room(2, 300), link(150));
    ids.into_iter().for_each(|id| rig[id].set_inputs(|_, _| Page::default()));
    run_to(&mut rig, 100);
    // The round trip has 9 ticks, and the margins add to them.
    let from_view = confirmed_delay(&rig, 0);
    assert!((10 * 16..=13 * 16).contains(&from_view.sixteenths()), "{from_view:?}");
    ids.into_iter().for_each(|id| rig[id].predictor_mut().set_drawn(Tick(95), 0.25));
    run_to(&mut rig, 115);
    let delays = [0, 1].map(|seat| confirmed_delay(&rig, seat));
    assert_eq!(delays, [ViewDelay::from_sixteenths(20 * 16 - 4), ViewDelay::ZERO]);
    assert_eq!(rig.room().unwrap().stats().clamped_view_delays, 0);
    run_to(&mut rig, 200);
    assert_eq!(confirmed_delay(&rig, 0), ViewDelay::from_ticks(24));
    finish_viewing(&mut rig, &[viewer], 300);
}

#[test]
fn a_claim_past_the_cap_is_clamped_in_either_mode_and_desyncs_nobody() {
    let mut rig = Rig::new(Book, 2).unwrap();
    rig.set_room_options(RoomOptions::new([1; 16]).max_view_delay(ms(100)));
    let [viewer, simulator] = mixed_pair(&mut rig, &room(2, 120), link(150));
    rig[viewer].set_inputs(|_, _| Page::default());
    rig[simulator]
        .set_inputs(|_, _| Page { view_delay: ViewDelay::from_ticks(600), ..Page::default() });
    run_to(&mut rig, 100);
    assert_eq!([0, 1].map(|seat| confirmed_delay(&rig, seat)), [ViewDelay::from_ticks(6); 2]);
    finish_viewing(&mut rig, &[viewer], 120);
    finish(&mut rig, &[simulator], 120);
    // The viewer's first six inputs are within the cap of the view that it starts with.
    assert_eq!(rig.room().unwrap().stats().clamped_view_delays, 2 * 120 - 6);
}
