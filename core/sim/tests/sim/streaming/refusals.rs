//! Rules that cannot work are refused at start-up.

use retick::{SetupError, Simulation};

use super::*;

#[derive(Component, Clone)]
struct Unlisted;

#[track_caller]
fn assert_refused(rules: fn(Streaming) -> Streaming, names: &[&str]) {
    let error = Simulation::new(Stage::with(rules), Setup::new(2, 7, ())).expect_err("refused");
    assert!(matches!(error, SetupError::Streaming(_)), "{error}");
    assert!(names.iter().all(|name| error.to_string().contains(name)), "{error}");
}

#[test]
fn a_predicted_system_that_needs_unreplicated_state_is_refused() {
    assert_refused(Streaming::predict::<Gamble>, &["Gamble", "Rng"]);
    assert_refused(Streaming::predict::<Scheme>, &["Scheme", "Plot"]);
    assert_refused(Streaming::predict::<Peek>, &["Peek", "Shy"]);
    assert_refused(Streaming::predict::<Sort>, &["Sort", "Shy"]);
}

#[test]
fn the_same_systems_pass_once_their_state_is_sent() {
    let mut relay = Relay::with(|rules| {
        let rules = rules.resource::<Plot>().policy::<Shy>(Policy::ByDefault);
        rules.predict::<Scheme>().predict::<Peek>().predict::<Sort>().predict::<Count>()
    });
    assert_eq!(relay.join(0).world().resource(), Some(&Plot(0)));
}

#[test]
fn the_rng_and_the_inputs_cannot_be_marked() {
    assert_refused(Streaming::resource::<Rng>, &["Rng"]);
    assert_refused(Streaming::resource::<Inputs<Pad>>, &["Inputs"]);
}

#[test]
fn a_rule_about_something_that_the_game_lacks_is_refused() {
    assert_refused(Streaming::predict::<Stranger>, &["Stranger"]);
    assert_refused(Streaming::owner_only::<Unlisted>, &["Unlisted"]);
    assert_refused(|rules| rules.priority(|_: &Unlisted| 1), &["Unlisted"]);
}

#[test]
fn rules_that_need_another_are_refused_without_it() {
    assert_refused(|_| Streaming::new().position(|place: &Place| place.0), &["sight"]);
    assert_refused(|_| Streaming::new().owner_only::<Purse>(), &["owner_only", "`owner`"]);
    assert_refused(|_| Streaming::new().predict::<Walk>(), &["predict", "`owner`"]);
}

#[test]
fn a_client_whose_rules_send_other_types_is_told_so() {
    let mut other = Relay::with(Streaming::resource::<Plot>);
    let first = other.streamer.open(1, Viewer::of([]), 1 << 20, &other.simulation);
    assert_eq!(Relay::new().replica(&first).err(), Some(StreamError::OtherRules));
}

#[test]
fn a_game_without_rules_cannot_be_streamed() {
    let mut race = crate::game::race();
    assert!(!race.is_streamable() && Streamer::new(&mut race).is_none());
    assert!(ViewContents::of(&race, Viewer::of([])).is_none());
    let is_stream_only = |relay: Relay| relay.simulation.is_stream_only();
    assert!(is_stream_only(Relay::with(Streaming::stream_only)) && !is_stream_only(Relay::new()));
}
