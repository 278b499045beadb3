use super::*;

#[test]
fn what_is_saved_is_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let data_dir = folder.path().join("not/yet/there");
    let mut file = SettingsStore::open(&data_dir).unwrap();
    assert_eq!(*file.settings(), Settings::default());
    let (name, address) = ("Zoë \"Z\"".to_owned(), "[::1]:7".to_owned());
    let settings = Settings { name, address, ..Settings::default() };
    file.save(settings.clone()).unwrap();
    assert_eq!(*SettingsStore::open(&data_dir).unwrap().settings(), settings);
    assert_eq!(fs::read_dir(&data_dir).unwrap().count(), 1);
}

#[test]
fn a_released_file_is_read_with_or_without_its_version_and_written_the_same() {
    const SAMPLE: &str = include_str!("../../../../format-samples/data-folder-v1/settings.toml");
    let expected = Settings {
        name: "Zoë".to_owned(),
        character: "penguin".to_owned(),
        style: "balanced".to_owned(),
        equipment: "boots".to_owned(),
        address: "relay.example.com:40000".to_owned(),
        signalling_server: "wss://signal.example.com".to_owned(),
    };
    let retyped = SAMPLE.replace("version = 1\n", "\u{feff}").replace('\n', "\r\n");
    for text in [SAMPLE, &retyped] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("settings.toml"), text).unwrap();
        assert_eq!(*SettingsStore::open(folder.path()).unwrap().settings(), expected);
    }
    assert_eq!(to_text(&expected), SAMPLE);
}

#[test]
fn a_damaged_or_newer_file_is_named_with_its_fault_and_kept() {
    let cases: [(&[u8], &str); 5] = [
        (b"version = 1\nname = \"ada", "line 2"),
        (b"version = 1\n\nname = 7", "line 3"),
        (b"nmae = \"ada\"", "no key \"nmae\""),
        (b"version = 2\nname = 7", "version 2, which needs a later release"),
        (b"\xff\xfe", "UTF-8"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE_NAME);
    for (bytes, fault) in cases {
        fs::write(&path, bytes).unwrap();
        let message = SettingsStore::open(folder.path()).err().unwrap();
        assert!(message.contains(fault) && message.contains(FILE_NAME), "{message}");
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}
