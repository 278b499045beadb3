use bevy::prelude::*;
use retick_arena::{Config, Controls, Rule};
use retick_bridge::ConnectionState;

use super::rehearsal::Rehearsal;

fn playing(seats: u8, config: Config) -> Rehearsal {
    let mut hud = Rehearsal::new(super::plugin, seats, config.with_items(false));
    hud.wait_out_phase();
    hud
}

impl Rehearsal {
    fn count(&mut self, words: &str) -> usize {
        let mut texts = self.world_mut().query::<&Text>();
        texts.iter(self.world()).filter(|text| text.0 == words).count()
    }

    fn shows(&mut self, words: &str) -> bool {
        self.count(words) > 0
    }
}

#[test]
fn a_round_opens_with_a_count_and_a_card_for_each_fighter_and_leaves_nothing_behind() {
    let mut hud = Rehearsal::new(super::plugin, 8, Config::default().with_seconds(65));
    let count = hud.idle(1).phase().seconds_left(hud.tick());
    hud.update();
    assert!(hud.shows(&count.to_string()) && hud.shows("1:05"));
    assert_eq!([hud.count("Ultimate"), hud.count("YOU")], [8, 2]);
    assert!(hud.wait_out_phase().shows("FIGHT!"));
    hud.idle(60).update();
    assert!(!hud.shows("FIGHT!") && hud.shows("1:04"));
    hud.leave();
    assert_eq!(hud.world_mut().query::<&Node>().iter(hud.world()).count(), 0);
}

#[test]
fn nothing_is_written_in_a_tick_that_changes_nothing() {
    #[derive(Resource, Default)]
    struct Writes(usize);
    type Written = Or<(
        Changed<Node>,
        Changed<Text>,
        Changed<TextColor>,
        Changed<BackgroundColor>,
        Changed<UiTransform>,
    )>;
    let mut hud = playing(4, Config::default());
    let count = |written: Query<(), Written>, mut writes: ResMut<Writes>| {
        writes.0 = written.iter().count();
    };
    hud.init_resource::<Writes>().add_systems(Last, count);
    hud.idle(20).update();
    assert!(hud.world().resource::<Writes>().0 > 0);
    hud.idle(1).update();
    assert_eq!(hud.world().resource::<Writes>().0, 0);
}

#[test]
fn a_result_is_shown_only_once_it_is_confirmed_and_a_tie_shares_its_place() {
    let mut hud = playing(2, Config::default().with_rule(Rule::Timed).with_seconds(5));
    hud.idle(290).update();
    hud.script().confirmed = Some(hud.tick());
    hud.idle(12).update();
    assert!(hud.phase().outcome().is_some() && !hud.shows("TIME!"));
    hud.script().confirmed = None;
    hud.update();
    assert!(hud.shows("TIME!") && !hud.shows("It's a tie!"));
    hud.idle(60).update();
    assert!(hud.shows("It's a tie!") && !hud.shows("TIME!") && !hud.shows("Ultimate"));
    assert_eq!(hud.count("=1st"), 2);
}

#[test]
fn a_fall_is_told_once_until_a_seek_and_the_last_one_names_the_winner() {
    let mut hud = playing(2, Config::default().with_stocks(1));
    for _ in 0..600 {
        hud.step(Controls::towards(retick::math::Vec2::Y));
        if hud.phase().outcome().is_some() {
            break;
        }
    }
    hud.update();
    assert!(hud.count("fell off") == 1 && hud.shows("OUT") && hud.shows("GAME!"));
    hud.script().reset = Some(hud.tick());
    hud.update();
    assert!(!hud.shows("fell off"));
    hud.idle(60).update();
    assert!(hud.shows("Blue wins!") && hud.shows("1st") && hud.shows("2nd"));
}

#[test]
fn trouble_with_the_connection_is_put_in_words_while_it_lasts() {
    const STALLED: &str = "Waiting for the relay…";
    const LOST: &str = "Connection lost. Reconnecting…";
    let mut hud = playing(2, Config::default());
    hud.script().stats.stalled_ticks = 5;
    hud.update();
    assert!(!hud.shows(STALLED));
    (0..5).for_each(|_| hud.update());
    assert!(hud.shows(STALLED));
    hud.script().state = ConnectionState::Reconnecting;
    hud.update();
    assert!(hud.shows(LOST) && !hud.shows(STALLED));

    hud.script().state = ConnectionState::Playing;
    hud.script().stats.desyncs = 1;
    hud.idle(1).update();
    assert!(hud.shows("Desync healed") && !hud.shows(LOST) && !hud.shows("Spectating"));
    hud.script().seat = None;
    (0..80).for_each(|_| hud.update());
    assert!(hud.shows("Spectating") && !hud.shows("Desync healed") && !hud.shows(STALLED));
}

#[test]
fn a_move_to_streaming_is_told_for_a_while_and_the_hud_goes_on_to_the_result() {
    const MOVED: &str = "Moved to streaming";
    let mut hud = playing(2, Config::default().with_stocks(1));
    assert!(!hud.shows(MOVED));
    hud.script().move_to_stream();
    hud.idle(1).update();
    assert!(hud.shows(MOVED) && hud.count("Ultimate") == 2);
    (0..80).for_each(|_| hud.idle(1).update());
    assert!(!hud.shows(MOVED));

    for _ in 0..600 {
        hud.step(Controls::towards(retick::math::Vec2::Y)).update();
        if hud.phase().outcome().is_some() {
            break;
        }
    }
    assert!(hud.count("fell off") == 1 && hud.shows("GAME!"));
}
