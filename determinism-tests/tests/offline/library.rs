//! The checks of files, as a game's own tests would call them.

use retick::Tick;
use retick_check::{FileErrorKind, Recording, diff, inspect, repro, verify};

use super::broken::{BAD_TICK, Toy};
use super::folder::{Folder, report};

#[test]
fn a_golden_replay_passes_until_the_rules_change() {
    let folder = Folder::new();
    let golden = folder.path("golden");
    let recorded = Recording::new(Toy::Honest).save(&golden).unwrap();
    assert_eq!(verify(Toy::Honest, &golden).unwrap().crc, recorded.crc);

    let error = verify(Toy::PaysMore, &golden).unwrap_err();
    let FileErrorKind::Deviation(deviation) = error.kind() else { panic!("{error}") };
    assert_eq!((deviation.mismatch.tick, error.is_mismatch()), (BAD_TICK, true));
    let unwrapped = format!("{error:?}");
    assert!(
        unwrapped.contains("Purse.coins: recorded 1, here 2\n  written by Earn"),
        "{unwrapped}"
    );
}

#[test]
fn a_recording_checks_the_set_up_too() {
    let folder = Folder::new();
    Recording::new(Toy::Honest).save(folder.path("golden")).unwrap();
    let text = verify(Toy::SetsUpDifferently, folder.path("golden")).unwrap_err().to_string();
    assert!(text.contains("at tick 1:") && text.contains("coins: recorded 0, here 5"), "{text}");
}

#[test]
fn diff_gives_the_shared_ticks_or_the_first_that_differs() {
    let folder = Folder::new();
    for (name, toy, ticks) in
        [("a", Toy::Honest, 60), ("b", Toy::PaysMore, 60), ("c", Toy::PaysMore, 39)]
    {
        Recording::new(toy).ticks(ticks).save(folder.path(name)).unwrap();
    }
    assert_eq!(diff(folder.path("a"), folder.path("c")).unwrap(), Tick(0)..=Tick(39));
    let error = diff(folder.path("a"), folder.path("b")).unwrap_err();
    assert!(error.is_mismatch() && error.to_string().contains("Purse.coins: A 1, B 2"), "{error}");
}

#[test]
fn inspect_runs_the_game_for_a_tick_that_the_file_does_not_hold() {
    let folder = Folder::new();
    Recording::new(Toy::PaysMore).changes(false).save(folder.path("lean")).unwrap();
    let world = inspect(Toy::PaysMore, folder.path("lean"), Some(BAD_TICK)).unwrap();
    assert!(world.contains("coins: 2"), "{world}");
}

#[test]
fn repro_shows_whether_a_fix_works() {
    let folder = Folder::new();
    folder.write("report", report(Toy::Honest, Toy::PaysMore.into(), BAD_TICK).to_bytes());
    let agrees = |toy| repro(toy, folder.path("report")).unwrap().agrees_with_relay;
    assert_eq!((agrees(Toy::PaysMore), agrees(Toy::Honest)), (false, true));
}
