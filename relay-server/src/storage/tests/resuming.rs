use retick::replay::{Recorder, RecorderOptions, Replay};
use retick::{Setup, Simulation, Tick, TickInputs};

use super::*;
use crate::service::tests::game::{Crash, Tally};
use crate::storage::state::MatchState;
use crate::storage::{MAX_RESUME_AGE, SavedMatch};

/// A replay as its first 60 ticks, its next 60, and its end.
fn pieces() -> [Vec<u8>; 3] {
    let game = Tally { tick_rate: 60, on_relay: false };
    let mut simulation = Simulation::new(game, Setup::new(1, 0, Crash::Never)).unwrap();
    let mut recorder = Recorder::new(&simulation, RecorderOptions::default());
    let [first, second] = [(); 2].map(|()| {
        for _ in 0..60 {
            let inputs = TickInputs::new(vec![None]);
            simulation.step(&inputs);
            recorder.record(&simulation, &inputs);
        }
        recorder.take_bytes()
    });
    [first, second, recorder.finish()]
}

/// Leaves what a relay does that is killed with `bytes` in a room's replay.
fn kill_during(folder: &Path, room: &str, bytes: &[u8]) {
    let mut bench = Bench::new(folder);
    let _files = bench.begin(room, bytes);
}

fn saved(bench: &Bench) -> Vec<SavedMatch> {
    bench.storage.saved_matches().collect()
}

#[test]
fn a_killed_match_is_cut_to_its_last_whole_chunk_and_carried_on() {
    let [first, second, end] = pieces();
    for tail in [&[][..], &second[..5], &second[..second.len() - 1], &[0; 4096]] {
        let folder = tempfile::tempdir().unwrap();
        kill_during(folder.path(), "room", &[&first, tail].concat());
        let mut bench = Bench::new(folder.path());
        let found = saved(&bench).pop().unwrap();
        assert_eq!((found.room.as_str(), found.replay.last_tick()), ("room", Tick(60)));
        assert_eq!([&found.state[..], &found.admission], [&b"the keys"[..], b"the password"]);
        let mut room = found.resume();
        [&second, &end].into_iter().for_each(|piece| room.append(piece.clone()));
        room.close(true);
        bench.writer.catch_up();
        let bytes = replay_of(folder.path(), "room").unwrap();
        assert_eq!(bytes, [&first[..], &second, &end].concat());
        assert!(!Replay::from_bytes(bytes).unwrap().is_truncated());
        assert_eq!(files(folder.path(), "").len(), 1, "only the replay is left");
    }
}

#[test]
fn a_resumed_match_keeps_the_part_of_its_state_that_did_not_change() {
    let folder = tempfile::tempdir().unwrap();
    kill_during(folder.path(), "room", &pieces()[0]);
    let mut bench = Bench::new(folder.path());
    let mut room = saved(&bench).pop().unwrap().resume();
    room.save_state(b"new keys".to_vec());
    bench.writer.catch_up();
    drop(bench);
    let found = saved(&Bench::new(folder.path())).pop().unwrap();
    assert_eq!([&found.state[..], &found.admission], [&b"new keys"[..], b"the password"]);
}

#[test]
fn a_match_that_ended_panicked_or_is_too_old_is_not_resumed_and_keeps_only_its_replay() {
    let (folder, pieces) = (tempfile::tempdir().unwrap(), pieces());
    let (folder, mut bench) = (folder.path(), Bench::new(folder.path()));
    bench.begin("closed", &pieces[0]).close(true);
    drop(bench.begin("panicked", &pieces[0]));
    bench.writer.catch_up();
    kill_during(folder, "ended", &pieces.concat());
    kill_during(folder, "old", &pieces[0]);
    File::create(folder.join("state/litter.lock")).unwrap();
    for ending in ["old.replay", "litter.lock"] {
        make_older(&files(folder, ending)[0], MAX_RESUME_AGE + Duration::from_secs(5));
    }
    assert!(saved(&Bench::new(folder)).is_empty());
    assert_eq!((files(folder, ".replay").len(), files(folder, "").len()), (4, 4));
}

#[test]
fn a_match_whose_thread_dies_is_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let mut bench = Bench::new(folder.path());
    let room = bench.begin("room", &pieces()[0]);
    let thread = std::thread::spawn(move || {
        let _room = room;
        panic!("planted");
    });
    assert!(thread.join().is_err());
    bench.writer.catch_up();
    drop(bench);
    assert_eq!(saved(&Bench::new(folder.path())).len(), 1);
}

#[test]
fn a_second_relay_leaves_a_live_match_alone() {
    let (folder, [first, second, _]) = (tempfile::tempdir().unwrap(), pieces());
    let mut owner = Bench::new(folder.path());
    let _room = owner.begin("room", &[&first, &second[..5]].concat());
    let all = || files(folder.path(), "").into_iter().map(|path| path.metadata().unwrap().len());
    let before: Vec<u64> = all().collect();
    assert!(saved(&Bench::new(folder.path())).is_empty() && all().eq(before));

    drop(owner);
    let heir = saved(&Bench::new(folder.path()));
    assert_eq!((heir.len(), saved(&Bench::new(folder.path())).len()), (1, 0));
}

#[test]
fn damaged_and_foreign_files_are_set_aside_unchanged_and_the_rest_is_resumed() {
    let (folder, [first, second, _]) = (tempfile::tempdir().unwrap(), pieces());
    let (folder, whole) = (folder.path(), [first, second].concat());
    type Harm = fn(&mut Vec<u8>);
    let harms: [(&str, Harm); 7] = [
        ("flipped.state", |bytes| bytes[20] ^= 1),
        ("empty.state", Vec::clear),
        ("later.state", |bytes| {
            bytes[8] = 2;
            let end = bytes.len() - 4;
            let crc = crc32fast::hash(&bytes[..end]);
            bytes[end..].copy_from_slice(&crc.to_le_bytes());
        }),
        ("steering.state", |bytes| {
            let state = MatchState::parse(bytes).unwrap();
            *bytes = MatchState { replay_file: "../relay.key".into(), ..state }.into_bytes();
        }),
        ("rotten.replay", |bytes| bytes[30] ^= 1),
        ("foreign.replay", |bytes| *bytes = b"something else".to_vec()),
        ("refused.replay", |bytes| bytes.push(1)),
    ];
    let harmed = harms.map(|(ending, harm)| {
        kill_during(folder, ending.split('.').next().unwrap(), &whole);
        let mut bytes = fs::read(&files(folder, ending)[0]).unwrap();
        harm(&mut bytes);
        fs::write(&files(folder, ending)[0], &bytes).unwrap();
        (ending.replace(".state", ".aside"), bytes)
    });
    kill_during(folder, "missing", &whole);
    fs::remove_file(&files(folder, "missing.replay")[0]).unwrap();
    kill_during(folder, "sound", &whole);

    let bench = Bench::new(folder);
    for found in saved(&bench).into_iter().filter(|found| found.room.as_str() == "refused") {
        found.set_aside(&"it is of another game");
    }
    let rooms: Vec<_> = saved(&bench).iter().map(|found| found.room.to_string()).collect();
    assert_eq!((rooms, files(folder, ".aside").len()), (vec!["sound".to_owned()], 8));
    for (ending, bytes) in harmed {
        assert_eq!(fs::read(&files(folder, &ending)[0]).unwrap(), bytes, "{ending}");
    }
}

#[test]
fn no_name_steers_a_path_and_each_comes_back_as_it_was() {
    let (outer, [first, ..]) = (tempfile::tempdir().unwrap(), pieces());
    let folder = outer.path().join("data");
    let mut names = ["../x", "../../x", "/x", "CON", "a/b", "a\\b", "C:x", "..", "🎲🎲", "x.state"];
    names.iter().for_each(|name| kill_during(&folder, name, &first));
    let count = |folder: &Path| folder.read_dir().unwrap().count();
    assert_eq!((count(outer.path()), count(&folder)), (1, 2));
    assert_eq!(files(&folder, "").len(), 3 * names.len());
    for path in files(&folder, "") {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(name.starts_with(|first: char| first.is_ascii_digit()), "{name}");
        assert!(name.chars().all(|it| it.is_ascii_alphanumeric() || "-.".contains(it)), "{name}");
    }
    let mut rooms: Vec<_> =
        saved(&Bench::new(&folder)).iter().map(|it| it.room.to_string()).collect();
    rooms.sort();
    names.sort_unstable();
    assert_eq!(rooms, names);
}

#[cfg(unix)]
#[test]
fn secrets_are_for_the_owner_alone_and_not_in_the_replay() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    fs::create_dir(&state).unwrap();
    fs::set_permissions(&state, PermissionsExt::from_mode(0o755)).unwrap();
    let mut bench = Bench::new(folder.path());
    let _held = (bench.begin("room", b"head"), bench.storage.spent_tokens(1).unwrap());
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    let modes = [".state", ".tokens"].map(|ending| mode(&files(folder.path(), ending)[0]));
    assert_eq!((mode(&state), modes), (0o700, [0o600; 2]));
    assert_eq!(replay_of(folder.path(), "room").unwrap(), b"head");
}
