use std::fs;
use std::path::Path;

use retick_protocol::admission::TokenSigner;

use super::field::Field;
use super::*;

const EXAMPLE: &str = include_str!("../../../../deploy/relay.toml");
const MANUAL: &str = include_str!("../../../../docs/relay.md");

fn gather(flags: &[&str], variables: &[(&str, &str)]) -> Result<Settings, String> {
    let command = flags::add_to(clap::Command::new("relay").no_binary_name(true));
    let variables = variables.iter().map(|&(name, value)| (name.into(), value.into()));
    let mut settings = Settings::gather(&command.try_get_matches_from(flags).unwrap(), variables)?;
    settings.settle_password()?;
    Ok(settings)
}

fn file_in(folder: &Path, bytes: impl AsRef<[u8]>) -> Result<Settings, String> {
    let path = folder.join("relay.toml");
    fs::write(&path, bytes).unwrap();
    gather(&["--config", path.to_str().unwrap()], &[])
}

fn file(bytes: impl AsRef<[u8]>) -> Result<Settings, String> {
    file_in(tempfile::tempdir().unwrap().path(), bytes)
}

/// Every value, without where it came from.
fn values(settings: &Settings) -> String {
    let (sources, warnings, secret_files) = Default::default();
    format!("{:?}", Settings { sources, warnings, secret_files, ..settings.clone() })
}

#[test]
fn each_setting_has_a_field_of_its_own_that_a_flag_a_variable_and_a_key_set_alike() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("secret");
    fs::write(&path, "sesame").unwrap();
    let key = TokenSigner::from_secret([7; 32]).verifier().to_string();
    let mut seen = vec![values(&Settings::default())];
    for setting in Setting::all() {
        let text = match (setting.field)(&mut Settings::default()) {
            Field::Listen(_) | Field::Public(_) => "example.com:7",
            Field::Folder(_) | Field::File(_) => path.to_str().unwrap(),
            Field::Keys(_) => &key,
            Field::Origins(_) => "https://example.com",
            Field::Switch(true) => "false",
            Field::Switch(false) => "true",
            _ => "7",
        };
        let by_flag = gather(&[&format!("--{}={text}", setting.flag())], &[]).unwrap();
        let by_variable = gather(&[], &[(&setting.variable(), text)]).unwrap();
        let by_key = file(format!("{} = '{text}'", setting.key)).unwrap();
        assert_eq!(values(&by_flag), values(&by_variable));
        assert_eq!(values(&by_flag), values(&by_key));
        assert!(!seen.contains(&values(&by_flag)), "{}", setting.key);
        seen.push(values(&by_flag));
        if setting.key != "password" {
            assert_eq!(values(&file(by_flag.to_string()).unwrap()), values(&by_flag));
        }
    }
}

#[test]
fn the_example_and_the_manual_have_every_setting_and_the_example_has_the_defaults() {
    let untended = gather(&["--delete-old-replays"], &[]).unwrap();
    assert_eq!(values(&file(EXAMPLE).unwrap()), values(&untended));
    for setting in Setting::all() {
        assert!(MANUAL.contains(&format!("`{}`", setting.key)), "{}", setting.key);
        if setting.key == "delete_old_replays" {
            continue;
        }
        let start = format!("#{} = ", setting.key);
        let line = EXAMPLE.lines().find(|line| line.starts_with(&start)).expect(setting.key);
        if let Some(default) = (setting.field)(&mut Settings::default()).show() {
            assert_eq!(line, format!("{start}{default}"));
        } else if setting.key != "password_file" {
            file(&line[1..]).unwrap();
        }
    }
}

#[test]
fn a_released_file_sets_every_key_it_has_and_a_later_one_is_refused_before_all_else() {
    const SAMPLE: &str = include_str!("../../../../format-samples/relay-v1.toml");
    let settings = file(SAMPLE).unwrap();
    let keys = SAMPLE.lines().filter_map(|line| Some(line.split_once(" = ")?.0));
    for key in keys.filter(|key| *key != "version") {
        assert!(settings.origin_of(key).is_some(), "{key}");
    }
    assert_eq!(settings.grace_period, Duration::from_secs(150));
    assert_eq!(settings.limits.replay_bytes, 3 << 29);
    assert_eq!(settings.password, Some("sample password".parse().unwrap()));

    for (text, fault) in [
        ("a_new_key = 1\nversion = 2", "version 2, which needs a later release"),
        ("version = '1'", "`version` must be 1"),
    ] {
        let message = file(text).err().unwrap();
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
fn sizes_and_times_read_as_people_write_them() {
    for (text, bytes) in
        [("4096", 4096), ("64KiB", 65536), ("500 mb", 500_000_000), ("1.5GiB", 3 << 29)]
    {
        assert_eq!(gather(&["--max-replay-bytes", text], &[]).unwrap().limits.replay_bytes, bytes);
    }
    for (text, millis) in
        [("0", 0), ("90", 90_000), ("0.5", 500), ("5M", 300_000), ("1 min 30 s", 90_000)]
    {
        let settings = gather(&["--grace-period", text], &[]).unwrap();
        assert_eq!(settings.grace_period, Duration::from_millis(millis));
    }
}

#[test]
fn a_bad_or_misspelt_variable_is_named() {
    for (name, value, advice) in [
        ("RETICK_MAX_PLAYERS", "0", "from 1 to 64"),
        ("RETICK_MAX_ROOMS", "many", "a whole number from 1"),
        ("RETICK_BIND", "4000", "write \"[::]:4000\""),
        ("RETICK_BIND", "udp://host", "URL"),
        ("RETICK_PUBLIC_ADDR", "0.0.0.0", "nobody can connect"),
        ("RETICK_MAX_REPLAY_BYTES", "1,5GB", "must be a size"),
        ("RETICK_GRACE_PERIOD", "-1", "must be a time"),
        ("RETICK_GRACE_PERIOD", "1e18", "up to a year"),
        ("RETICK_AGONES", "maybe", "true or false"),
        ("RETICK_TOKEN_KEY", "abc", "key 1"),
        ("RETICK_MAXPLAYER", "4", "did you mean RETICK_MAX_PLAYERS?"),
        ("RETICK_PASSWD", "sesame", "did you mean RETICK_PASSWORD?"),
    ] {
        let error = gather(&[], &[(name, value)]).unwrap_err();
        assert!(error.contains(name) && error.contains(advice), "{error}");
    }
}

#[test]
fn variables_of_clients_and_of_kubernetes_change_nothing_and_only_strange_ones_draw_a_warning() {
    let quiet = [
        ("BIND", "not ours"),
        ("RETICK_MAX_PLAYERS", ""),
        ("RETICK_TOKEN", "a client's"),
        ("RETICK_FINGERPRINT", "a client's"),
        ("RETICK_PORT", "udp://10.0.0.1:40000"),
        ("RETICK_RELAY_PORT", "udp://10.0.0.1:40000"),
        ("RETICK_RELAY_PORT_40000_UDP_ADDR", "10.0.0.1"),
        ("RETICK_METRICS_SERVICE_HOST", "10.0.0.1"),
        ("RETICK_SERVICE_PORT_GAME", "40000"),
    ];
    let settings = gather(&[], &quiet).unwrap();
    assert_eq!((values(&settings), settings.warnings), (values(&Settings::default()), vec![]));
    let warnings = gather(&[], &[("RETICK_PORT", "4000")]).unwrap().warnings;
    assert!(warnings[0].contains("part of RETICK_BIND"), "{warnings:?}");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let plain = "# Zoë's relay\nbind = \"[::1]:7\"\ndata-dir = 'données'\nmax_players = 4\n";
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect();
    let encodings: [Vec<u8>; 4] =
        [plain.into(), windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    for bytes in encodings {
        let folder = tempfile::tempdir().unwrap();
        let Settings { bind, data_dir, max_players, .. } = file_in(folder.path(), bytes).unwrap();
        let expected = ("[::1]:7".parse().ok(), Some(folder.path().join("données")), 4);
        assert_eq!((bind, data_dir, max_players), expected);
    }
}

#[test]
fn a_tilde_is_the_home_folder() {
    let expected = std::env::home_dir().map(|home| home.join("relay"));
    assert_eq!(file("data_dir = '~/relay'").ok().and_then(|settings| settings.data_dir), expected);
}

#[test]
fn a_mistake_names_the_file_and_its_cause() {
    for (bytes, cause) in [
        (&b"max_player = 4"[..], "unknown key `max_player`: did you mean `max_players`?"),
        (b"port = 4", "unknown key `port`: the keys are bind, data_dir, "),
        (b"[relay]\nbind = '::1'", "unknown section `[relay]`"),
        (b"max_players = 2.5", "`max_players`: it must be a whole number"),
        (b"max_players = [4]", "`max_players`: it takes a single value"),
        (b"bind = 4000", "`bind`: a port needs a host"),
        (b"data_dir = 7", "`data_dir`: it must be text"),
        (b"data_dir = ''", "`data_dir`: the name is empty"),
        (b"password = ''", "`password`: the password is empty"),
        (b"data_dir = 'a'\ndata-dir = 'b'", "given twice"),
        (br#"data_dir = "C:\retick\new""#, "single quotes"),
        (br#"data_dir = "C:\Games""#, "single quotes"),
        (b"\nbind = localhost", "line 2, column 8, at `bind`"),
        (b"grace_period = 5m", "go in quotes"),
        ("\nbind =\u{a0}'::1'".as_bytes(), "no-break space"),
        (b"data_dir = 'donn\xE9es'", "save it as UTF-8"),
    ] {
        let error = file(bytes).unwrap_err();
        assert!(error.contains("relay.toml") && error.contains(cause), "{error}");
    }
}

#[test]
fn no_error_quotes_the_password() {
    for text in [
        "password = 31337x",
        "password = 31337",
        "password = 313373133731337313373133731337",
        "password = 31337e31337",
        "password = 9331337313373133731",
        "password = 3133731337313373133731337313373133731337313373",
        "password = '31337",
        "password: 31337",
        "password = \"31337\\q\"",
        "password = \"31337\\n.\"",
        "password = ['31337']",
        "password = '31337'\npassword = '31337'",
        "pasword = '31337'",
        "password =\n'31337'",
    ] {
        let error = file(text).unwrap_err();
        let fault = error.split_once("relay.toml").unwrap().1;
        assert!(!fault.contains("31337"), "{error}");
    }
    assert!(!gather(&[], &[("RETICK_PASSWORD", "31337\n.")]).unwrap_err().contains("31337"));
}

#[test]
fn the_password_or_its_file_wins_by_its_source() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("secret");
    fs::write(&path, "\u{feff}filed away \r\n \r\n").unwrap();
    let path = path.to_str().unwrap();
    let settings = gather(&["--password-file", path], &[("RETICK_PASSWORD", "typed")]).unwrap();
    assert_eq!(settings.password, Some(Password::new("filed away")));
    let settings = gather(&["--password", "-typed"], &[("RETICK_PASSWORD_FILE", path)]).unwrap();
    assert_eq!(settings.password, Some(Password::new("-typed")));
    assert!(gather(&["--password=a", "--password-file", path], &[]).unwrap_err().contains("both"));
    fs::write(path, "\n").unwrap();
    assert!(gather(&["--password-file", path], &[]).unwrap_err().contains("is empty"));
}

#[cfg(unix)]
#[test]
fn a_password_that_others_can_read_draws_a_warning() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    for (text, mode, warnings) in
        [("password = 'a'", 0o644, 1), ("password = 'a'", 0o640, 0), ("threads = 1", 0o644, 0)]
    {
        let file = fs::File::create(folder.path().join("relay.toml")).unwrap();
        file.set_permissions(fs::Permissions::from_mode(mode)).unwrap();
        assert_eq!(file_in(folder.path(), text).unwrap().warnings.len(), warnings);
    }
}
