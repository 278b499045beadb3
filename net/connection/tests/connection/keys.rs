use std::collections::BTreeSet;
use std::fs;

use retick_connection::{DataDir, guest};

#[test]
fn clients_that_race_for_a_new_folder_share_one_private_key() {
    let folder = tempfile::tempdir().unwrap();
    let data_dir = DataDir::new(folder.path().join("not/made/yet"));
    let keys: BTreeSet<_> = std::thread::scope(|scope| {
        let racers = [(); 8].map(|()| scope.spawn(|| data_dir.player_key().unwrap().public()));
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    assert_eq!(keys, BTreeSet::from([data_dir.player_key().unwrap().public()]));
    assert_eq!(fs::read_dir(data_dir.path()).unwrap().count(), 1);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let file = fs::metadata(data_dir.path().join("player.key")).unwrap();
        assert_eq!(file.permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_damaged_or_newer_key_file_is_named_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (data_dir, path) = (DataDir::new(folder.path()), folder.path().join("player.key"));
    let key = data_dir.player_key().unwrap().public();
    let good = fs::read_to_string(&path).unwrap();
    let digit = good.find("secret ").unwrap() + 7;
    let mut altered = good.clone();
    altered.replace_range(digit..=digit, if good[digit..].starts_with('0') { "1" } else { "0" });

    for (text, cause) in [
        ("", "empty"),
        ("hello", "not a player's key"),
        (&good[..40], "damaged"),
        (&altered, "do not match"),
        (&good.replace("key 1", "key 2"), "later release"),
    ] {
        fs::write(&path, text).unwrap();
        let error = data_dir.player_key().unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("player.key"), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    fs::write(&path, format!("\u{feff}{}", good.replace('\n', "\r\n"))).unwrap();
    assert_eq!(data_dir.player_key().unwrap().public(), key);
}

#[test]
fn each_guest_is_someone_else() {
    let [(one, one_key), (other, other_key)] = [(); 2].map(|()| guest().unwrap());
    assert!(one != other && one_key.public() != other_key.public());
}
