//! Changes of view, events and confirmed ticks.

use std::time::Duration;

use retick::Seat;
use retick::stream::ViewChangeKind::{Entered, Left, Started, Stopped};
use retick_bridge::{ConfirmedTick, Sim, SimEntity};

use super::outpost::{AMPLE_BYTES_PER_SECOND, LEAD_TICKS, Outpost};
use super::scouts::{Badge, SIGHT};

#[test]
fn leaving_and_entering_are_told_once_with_an_entity_that_is_there() {
    let mut outpost = Outpost::streamed(0, 0);
    let before = outpost.scout(1);
    outpost.link().orders[1].leap = 2 * SIGHT;
    outpost.run(20);
    assert!(outpost.world().get_entity(before).is_err());
    outpost.link().orders[1].leap = -2 * SIGHT;
    outpost.run(20);
    let after = outpost.scout(1);
    assert_eq!(outpost.log().changes, [(before, Left, true, false), (after, Entered, true, false)]);
}

#[test]
fn a_component_that_is_withheld_is_told_from_one_that_is_removed() {
    let mut outpost = Outpost::streamed(0, 0);
    let other = outpost.scout(1);
    for is_veiled in [true, false] {
        outpost.link().orders[1].veil = Some(is_veiled);
        outpost.run(2);
        assert_eq!(outpost.world().get::<Sim<Badge>>(other).is_none(), is_veiled);
    }
    let changes = &outpost.log().changes[..];
    assert!(matches!(changes, [(_, Stopped(_), true, true), (_, Started(_), true, true)]));
    assert!(changes.iter().all(|change| change.0 == other));
}

#[test]
fn a_frame_longer_than_the_history_loses_no_change_and_no_event() {
    let mut outpost = Outpost::streamed(0, 0);
    outpost.link().orders[1].leap = 2 * SIGHT;
    outpost.run(20);
    let link = outpost.link();
    for leap in [-2 * SIGHT, 2 * SIGHT] {
        (link.orders[1].leap, link.orders[1].shout) = (leap, true);
        (0..100).for_each(|_| link.tick());
    }
    outpost.run(3);
    let [_, (entered, Entered, true, _), (left, Left, true, _)] = outpost.log().changes[..] else {
        panic!("{:?}", outpost.log().changes)
    };
    assert_eq!(entered, left);
    assert_eq!(outpost.log().heard.len(), 2);
    assert_eq!(outpost.world_mut().query::<&SimEntity>().iter(outpost.world()).count(), 1);
}

#[test]
fn something_that_flickers_at_the_edge_of_sight_never_shows_twice() {
    for away_ticks in [1, LEAD_TICKS + 2] {
        let mut outpost = Outpost::simulating(0, 0);
        // So that the first mirror is still shown when it has been given up for good.
        outpost.settings().view_delay = Duration::from_millis(400);
        outpost.link().open(AMPLE_BYTES_PER_SECOND);
        outpost.link().orders[1].launch = Some(false);
        outpost.run(60);
        outpost.link().orders[0].leap = 3 * SIGHT;
        outpost.run(away_ticks);
        outpost.link().orders[0].leap = -3 * SIGHT;
        let seen = outpost.film(30, |it| it.seen_drones().len());
        assert_eq!((seen.iter().max(), seen.last()), (Some(&1), Some(&1)), "{away_ticks}");
    }
}

#[test]
fn an_own_event_is_predicted_and_then_confirmed_and_anothers_comes_once_even_under_loss() {
    let mut outpost = Outpost::streamed(0, 0);
    outpost.link().loses = |tick| tick % 12 != 0;
    outpost.link().orders[0].shout = true;
    outpost.run(1);
    assert_eq!((outpost.log().heard.len(), outpost.log().confirmed.len()), (1, 0));
    outpost.link().orders[1].shout = true;
    outpost.run(40);
    let log = outpost.log();
    let [(own, first), (other, second)] = log.heard[..] else { panic!("{:?}", log.heard) };
    assert_eq!([first, second], [0, 1].map(Seat::new));
    assert_eq!(log.confirmed, [other, own]);
    assert!(log.cancelled.is_empty());
}

#[test]
fn an_own_event_that_the_relay_does_not_have_is_cancelled() {
    let mut outpost = Outpost::streamed(0, 0);
    outpost.link().orders[0].shout = true;
    outpost.run(1);
    outpost.link().unsent[LEAD_TICKS - 1].shout = false;
    outpost.run(30);
    let log = outpost.log();
    assert!(
        matches!(log.heard[..], [(id, _)] if log.cancelled == [id] && log.confirmed.is_empty())
    );
}

#[test]
fn every_tick_is_confirmed_once_with_the_crc_that_the_view_then_had() {
    let mut outpost = Outpost::streamed(1, 0);
    outpost.link().loses = |tick| tick % 3 != 0;
    outpost.film(30, |it| {
        let confirmed = *it.world().resource::<ConfirmedTick>();
        let view = it.link().simulation().streamed_view().unwrap();
        assert_eq!((confirmed.tick, confirmed.crc), (view.tick(), view.checksum()));
    });
    let ticks = &outpost.log().ticks;
    assert!(ticks.iter().map(|it| it.tick.0).eq(1..=90));
    for pair in ticks[59..].windows(2) {
        assert_eq!(pair[0].crc != pair[1].crc, pair[1].tick.0 % 3 == 0);
    }
}

#[cfg(feature = "app-checksum")]
#[test]
fn the_apps_checksum_stops_when_the_client_is_streamed() {
    use retick_bridge::{AppChecksumPlugin, AppChecksums};

    let mut outpost = Outpost::simulating(0, 0);
    outpost.add_plugins(AppChecksumPlugin::confirmed_ticks());
    outpost.run(10);
    outpost.link().open(AMPLE_BYTES_PER_SECOND);
    outpost.run(10);
    assert_eq!(outpost.world().resource::<AppChecksums>().latest().unwrap().tick().0, 10);
}

#[cfg(feature = "overlay")]
#[test]
fn the_overlay_names_the_mode() {
    let shows = |outpost: &mut Outpost, word: &str| {
        outpost.run(10);
        let mut texts = outpost.world_mut().query::<&bevy::prelude::Text>();
        texts.iter(outpost.world()).any(|text| text.0 == word)
    };
    let mut outpost = Outpost::simulating(0, 0);
    outpost.add_plugins(retick_bridge::OverlayPlugin::default());
    assert!(shows(&mut outpost, "lockstep") && !shows(&mut outpost, "stream"));
    outpost.link().open(AMPLE_BYTES_PER_SECOND);
    assert!(shows(&mut outpost, "stream") && !shows(&mut outpost, "lockstep"));
}
