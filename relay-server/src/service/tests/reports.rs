use retick::Tick;
use retick_connection::DataDir;

use super::bench::{Bench, room};
use crate::RelayOptions;
use crate::limits::MAX_SOURCE_REPORTS;
use crate::storage::Storage;

#[test]
fn many_short_rooms_from_one_address_share_one_allowance_of_saved_reports() {
    let folder = tempfile::tempdir().unwrap();
    let (storage, mut writer) = Storage::new(DataDir::new(folder.path()));
    let mut bench = Bench::with(60, RelayOptions::new(), Some(storage));
    for number in 0..MAX_SOURCE_REPORTS as usize + 2 {
        bench.skewed = Some(number);
        let player = bench.join("ann", room(&format!("r{number}")).seats(1).last_tick(Tick(3)));
        bench.run_until(|bench| bench.status(player).is_over());
    }
    let last_room = format!("r{}", MAX_SOURCE_REPORTS + 1);
    bench.assert_logged(&[&last_room, "cause: "]);
    bench.assert_logged(&[&last_room, "report not saved: its address has had all"]);
    writer.catch_up();
    let saved = folder.path().join("reports").read_dir().unwrap().count();
    assert_eq!(saved, MAX_SOURCE_REPORTS as usize);
}
