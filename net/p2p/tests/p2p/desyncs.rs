use std::sync::Arc;

use retick::desync::{Cause, Report};
use retick_p2p::{DataDir, Error};

use crate::game::{FAULTY_TICK, Fault, Race};
use crate::table::{Place, Table, bot};

fn nudged() -> Race {
    Race { fault: Fault::Nudge, ..Race::default() }
}

fn assert_explained(place: &Place, reports: usize) {
    assert_eq!(place.peer.reports().len(), reports);
    for saved in place.peer.reports() {
        let report = &saved.report;
        assert_eq!((report.tick, report.cause), (FAULTY_TICK, Cause::System), "{saved}");
        assert_eq!((report.system(), &*report.findings[0].field), (Some("Run"), "leaps"));
        assert_eq!(report.note, "");
    }
}

#[test]
fn both_peers_get_the_first_tick_the_field_and_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let options = |place| bot(place, 2, 5000).data_dir(DataDir::new(folder.path()));
    let mut table = Table::rough(1);
    table.add(options(0));
    table.add_with(nudged(), options(1));
    table.run();

    for (place, other) in table.places.iter().zip(["bob", "ada"]) {
        assert_eq!(place.error().to_string(), format!("desync with {other} at tick 47"));
        assert_explained(place, 1);
        let saved = &place.peer.reports()[0];
        let ours: u32 = saved.report.findings[0].relay.as_ref().unwrap().parse().unwrap();
        let text = saved.to_string();
        assert!(text.contains(&format!("Runner.leaps: ada {ours}, bob {}", ours + 1)), "{text}");
        let (words, _) = text.split_once("report saved").unwrap();
        assert!(!words.contains("relay") && !words.contains("client"), "{text}");

        let file = std::fs::read(saved.path.as_ref().unwrap()).unwrap();
        let rerun = Report::from_bytes(&file).unwrap().reproduce(&Arc::new(nudged())).unwrap();
        assert!(rerun.agrees_with_client && !rerun.agrees_with_relay);
    }
    assert!(table.places[0].tape.replay().last_tick() >= FAULTY_TICK);
}

#[test]
fn among_three_the_odd_one_has_a_report_with_each_of_the_others() {
    let mut table = Table::rough(2);
    table.add(bot(0, 3, 5000));
    table.add_with(nudged(), bot(1, 3, 5000));
    table.add(bot(2, 3, 5000));
    table.run();
    for (place, reports) in table.places.iter().zip([1, 2, 1]) {
        assert!(matches!(place.error(), Error::Desync { tick: FAULTY_TICK, .. }));
        assert_explained(place, reports);
    }
}

#[test]
fn a_desync_in_the_very_last_tick_is_not_a_finish() {
    let mut table = Table::rough(3);
    table.add(bot(0, 2, FAULTY_TICK.0));
    table.add_with(nudged(), bot(1, 2, FAULTY_TICK.0));
    table.run();
    for place in &table.places {
        assert!(matches!(place.error(), Error::Desync { tick: FAULTY_TICK, .. }));
        assert_explained(place, 1);
    }
}

#[test]
fn a_spectators_desync_is_explained_and_the_players_go_on() {
    let mut table = Table::rough(4);
    (0..2).for_each(|place| table.add(bot(place, 2, 250).spectators(1)));
    table.add_with(nudged(), bot(2, 2, 250).spectate(true));
    table.run();
    table.common_end(&[0, 1]);
    assert_eq!(table.places[2].error().to_string(), "desync with ada at tick 47");
    assert_explained(&table.places[0], 1);
    assert_explained(&table.places[2], 1);
}

#[test]
fn a_set_up_that_differs_is_explained_at_tick_zero() {
    let mut table = Table::rough(5);
    table.add(bot(0, 2, 5000));
    table.add_with(Race { fault: Fault::FalseStart, ..Race::default() }, bot(1, 2, 5000));
    table.run();
    for place in &table.places {
        assert!(place.error().to_string().ends_with("at tick 0"));
        let saved = &place.peer.reports()[0];
        assert_eq!((saved.report.tick.0, saved.report.cause), (0, Cause::Setup));
        assert_eq!(
            saved.report.relay.crc,
            table.places[0].peer.simulation().unwrap().checksum_at(saved.report.tick).ok()
        );
        assert!(saved.to_string().contains("entity 0v0, Runner.leaps: ada 0, bob 1"), "{saved}");
    }
}

#[test]
fn a_spectator_learns_of_the_players_desync() {
    let mut table = Table::rough(6);
    table.add(bot(0, 2, 5000).spectators(1));
    table.add_with(nudged(), bot(1, 2, 5000).spectators(1));
    table.add(bot(2, 2, 5000).spectate(true));
    table.run();
    assert!(matches!(table.places[2].error(), Error::Desync { tick: FAULTY_TICK, .. }));
}
