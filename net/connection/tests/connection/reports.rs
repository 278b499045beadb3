use std::sync::mpsc;
use std::time::Instant;

use retick::Tick;
use retick::desync::Report;
use retick_connection::{Connection, DataDir};

use crate::bench::{Clicker, FAULT, player, relay};
use crate::playing::poll_until;

#[test]
fn the_callback_gets_the_report_once_its_file_is_there() {
    let (relay, folder, (sender, calls)) = (relay(), tempfile::tempdir().unwrap(), mpsc::channel());
    let mut connection = player(relay.connector(), 1, |options| options.stop_at(Tick(40)))
        .with_data_dir(DataDir::new(folder.path()))
        .on_desync(move |saved| {
            let bytes = std::fs::read(saved.path.as_ref().unwrap()).unwrap();
            sender.send((saved.clone(), Report::from_bytes(&bytes).unwrap())).unwrap();
        });
    FAULT.set(Some(20));
    poll_until(&mut connection, Instant::now(), |it| it.status().is_over());

    let [(saved, from_file)] = &calls.try_iter().collect::<Vec<_>>()[..] else {
        panic!("not once")
    };
    assert_eq!((&*saved.report, connection.reports()), (from_file, std::slice::from_ref(saved)));
    assert_eq!((from_file.tick, from_file.system()), (Tick(20), Some("Count")));
    assert_eq!(from_file.findings[0].field, "presses");
    assert!(saved.path.as_ref().unwrap().starts_with(folder.path().join("reports")));
}

#[test]
fn leaving_in_the_middle_of_a_diagnosis_still_gives_a_report() {
    let relay = relay();
    let mut connection = player(relay.connector(), 1, |options| options);
    FAULT.set(Some(5));
    poll_until(&mut connection, Instant::now(), |it: &Connection<Clicker>| it.stats().desyncs > 0);
    connection.leave();
    let [saved] = connection.reports() else { panic!("{:?}", connection.reports()) };
    assert_eq!((saved.report.tick, &saved.path), (Tick(5), &None));
}
