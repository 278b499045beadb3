//! Settings from a TOML file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::{Table, Value};

use super::settings::{Key, Settings, meant};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// A relative `data_dir` is taken from the file's folder, so the key does not depend on where the
/// relay was started.
pub(super) fn read(path: &Path) -> Result<Settings, String> {
    let mut settings = (read_bytes(path).and_then(|bytes| parse(&decode(&bytes)?)))
        .map_err(|fault| format!("cannot use the config file {}: {fault}", path.display()))?;
    settings.data_dir = settings.data_dir.map(|dir| path.parent().unwrap_or(path).join(dir));
    Ok(settings)
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? as u64 > MAX_FILE_BYTES {
        return Err(format!("it is larger than {MAX_FILE_BYTES} bytes"));
    }
    Ok(bytes)
}

/// Takes UTF-8, and the UTF-16 that Windows PowerShell writes.
fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (units, []) = bytes.as_chunks() else { return None };
        char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8(rest.to_vec()).ok(),
    };
    (text.filter(|text| !text.contains('\0')))
        .ok_or_else(|| "it is not Unicode text; save it as UTF-8".to_owned())
}

fn parse(text: &str) -> Result<Settings, String> {
    let table: Table = text.parse().map_err(|error| syntax_fault(text, &error))?;
    let (mut settings, mut seen) = (Settings::default(), Vec::new());
    for (name, value) in &table {
        // A key may be spelt as its flag is.
        let key = Key::named(&name.replace('-', "_")).ok_or_else(|| unknown_key(name, value))?;
        if seen.contains(&key) {
            return Err(format!("`{name}` is given twice, in two spellings"));
        }
        seen.push(key);
        let outcome = match (key, value) {
            (_, Value::String(text)) => settings.set(key, text),
            (Key::Bind | Key::MaxPlayers, Value::Integer(_) | Value::Float(_)) => {
                settings.set(key, &value.to_string())
            }
            (Key::MaxPlayers, _) => Err("it must be a number".to_owned()),
            (Key::Bind | Key::DataDir, _) => Err("it must be text in quotes".to_owned()),
        };
        outcome.map_err(|fault| format!("bad value for `{name}`: {fault}"))?;
    }
    Ok(settings)
}

fn syntax_fault(text: &str, error: &toml::de::Error) -> String {
    let at = error.span().map_or(0, |span| span.start);
    let number = text.bytes().take(at).filter(|&byte| byte == b'\n').count();
    let line = text.lines().nth(number).unwrap_or_default();
    let advice = if line.contains(['\u{a0}', '“', '”', '‘', '’']) {
        "\nThe line has a no-break space or a curly quote, as pasted text can. Type it again."
    } else if line.contains('\\') {
        "\nA path with backslashes goes in single quotes."
    } else {
        ""
    };
    format!("{}{advice}", error.to_string().trim_end())
}

fn unknown_key(name: &str, value: &Value) -> String {
    let (known, name) = (Key::ALL.map(Key::name), name.escape_debug().to_string());
    match meant(&name, known.into_iter()) {
        _ if value.is_table() => format!("unknown section `[{name}]`: the keys go in no section"),
        Some(meant) => format!("unknown key `{name}`: did you mean `{meant}`?"),
        None => format!("unknown key `{name}`: the keys are {}", known.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_file(bytes: impl AsRef<[u8]>) -> (Result<Settings, String>, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("relay.toml");
        std::fs::write(&path, bytes).unwrap();
        (read(&path), folder)
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let plain = "# Zoë's relay\nbind = \"[::1]:7\"\ndata-dir = 'données'\nmax_players = 4\n";
        let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
        let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect();
        let encodings: [Vec<u8>; 4] = [
            plain.into(),
            windows.clone().into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for bytes in encodings {
            let (settings, folder) = read_file(bytes);
            let data_dir = Some(folder.path().join("données"));
            let expected =
                Settings { bind: "[::1]:7".parse().ok(), data_dir, max_players: Some(4) };
            assert_eq!(settings, Ok(expected));
        }
    }

    #[test]
    fn a_tilde_is_the_home_folder() {
        let expected = std::env::home_dir().map(|home| home.join("relay"));
        assert_eq!(read_file("data_dir = '~/relay'").0.ok().and_then(|s| s.data_dir), expected);
    }

    #[test]
    fn a_mistake_names_the_file_and_its_cause() {
        for (bytes, cause) in [
            (&b"max_player = 4"[..], "unknown key `max_player`: did you mean `max_players`?"),
            (b"port = 4", "unknown key `port`: the keys are bind, data_dir, max_players"),
            (b"[relay]\nbind = '::1'", "unknown section `[relay]`"),
            (b"max_players = 2.5", "`max_players`: the most players in one room is a whole number"),
            (b"max_players = true", "`max_players`: it must be a number"),
            (b"bind = 4000", "`bind`: a port needs a host"),
            (b"data_dir = 7", "`data_dir`: it must be text"),
            (b"data_dir = ''", "`data_dir`: the folder's name is empty"),
            (b"data_dir = 'a'\ndata-dir = 'b'", "given twice"),
            (br#"data_dir = "C:\retick\new""#, "single quotes"),
            (br#"data_dir = "C:\Games""#, "single quotes"),
            (b"\nbind = localhost", "line 2"),
            ("\nbind =\u{a0}'::1'".as_bytes(), "no-break space"),
            (b"data_dir = 'donn\xE9es'", "save it as UTF-8"),
        ] {
            let error = read_file(bytes).0.unwrap_err();
            assert!(error.contains("relay.toml") && error.contains(cause), "{error}");
        }
    }
}
