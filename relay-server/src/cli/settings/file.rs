//! Settings from a TOML file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::{Table, Value};

use super::field::Field;
use super::table::Setting;
use super::{Settings, Source, meant};

const FORMAT_VERSION: i64 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Relative paths are taken from the file's folder, so the key does not depend on where the relay
/// was started.
pub(super) fn apply(path: &Path, settings: &mut Settings) -> Result<(), String> {
    (read_text(path).and_then(|text| parse(&text, settings)))
        .map_err(|fault| format!("cannot use the config file {}: {fault}", path.display()))?;
    for setting in Setting::all() {
        if let Field::Folder(Some(named)) | Field::File(Some(named)) = (setting.field)(settings) {
            *named = path.parent().unwrap_or(path).join(&named);
        }
    }
    if settings.password.is_some() {
        settings.warnings.extend(exposure(path));
        settings.secret_files.push(path.to_owned());
    }
    Ok(())
}

/// A warning, if every user may read this file of secrets. Its group may: that is how a file of
/// root's is shared with a service.
pub(super) fn exposure(path: &Path) -> Option<String> {
    is_readable_by_others(path).then(|| {
        let path = path.display();
        format!("{path} holds the password, and other users can read it: chmod o-r {path}")
    })
}

#[cfg(unix)]
fn is_readable_by_others(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o004 != 0)
}

#[cfg(not(unix))]
fn is_readable_by_others(_: &Path) -> bool {
    false
}

pub(super) fn read_text(path: &Path) -> Result<String, String> {
    decode(&read_bytes(path)?)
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

fn parse(text: &str, settings: &mut Settings) -> Result<(), String> {
    let mut table: Table = text.parse().map_err(|error| syntax_fault(text, &error))?;
    match table.remove("version") {
        None | Some(Value::Integer(FORMAT_VERSION)) => {}
        Some(Value::Integer(later)) if later > FORMAT_VERSION => {
            return Err(format!("it has version {later}, which needs a later release of Retick"));
        }
        Some(_) => return Err(format!("`version` must be {FORMAT_VERSION}, or left out")),
    }
    for (name, value) in &table {
        let setting = spelt(name).ok_or_else(|| unknown_key(name, value))?;
        if settings.sources.contains_key(setting.key) {
            return Err(format!("`{name}` is given twice, in two spellings"));
        }
        as_text(&(setting.field)(settings), value)
            .and_then(|text| settings.set(setting, Source::File, &text))
            .map_err(|fault| format!("bad value for `{name}`: {fault}"))?;
    }
    Ok(())
}

/// A key may be spelt as its flag is.
fn spelt(name: &str) -> Option<&'static Setting> {
    Setting::named(&name.replace('-', "_"))
}

fn as_text(field: &Field<'_>, value: &Value) -> Result<String, String> {
    match (field, value) {
        (_, Value::String(text)) => Ok(text.clone()),
        (Field::Keys(_) | Field::Origins(_), Value::Array(keys)) => {
            let keys: Result<Vec<_>, _> = keys.iter().map(|key| as_text(field, key)).collect();
            Ok(keys?.join(","))
        }
        (Field::Public(_) | Field::Folder(_) | Field::File(_), _)
        | (Field::Secret(_) | Field::Keys(_) | Field::Origins(_), _) => {
            Err("it must be text in quotes".to_owned())
        }
        (_, Value::Array(_) | Value::Table(_)) => Err("it takes a single value".to_owned()),
        _ => Ok(value.to_string()),
    }
}

/// Quotes nothing but a known key, since any line could hold the password.
fn syntax_fault(text: &str, error: &toml::de::Error) -> String {
    let at = error.span().map_or(0, |span| span.start);
    let before = text.get(..at).unwrap_or(text);
    let number = before.matches('\n').count();
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    let line = text.lines().nth(number).unwrap_or_default();
    let first_word =
        line.split(|c: char| c.is_whitespace() || "=:".contains(c)).find(|w| !w.is_empty());
    let setting = first_word.and_then(spelt);
    let key = setting.map(|setting| format!(", at `{}`", setting.key)).unwrap_or_default();
    let advice = if line.contains(['\u{a0}', '“', '”', '‘', '’']) {
        "\nThe line has a no-break space or a curly quote, as pasted text can. Type it again."
    } else if line.contains('\\') {
        "\nText with backslashes goes in single quotes."
    } else if !line.contains(['"', '\'']) {
        "\nA line is `key = value`. Addresses, sizes, times and other text go in quotes."
    } else {
        ""
    };
    let fault = match error.message().trim_end() {
        // The only kind of message that repeats a value.
        fault if fault.starts_with("invalid type") => "the number is too large",
        fault => fault,
    };
    format!("line {}, column {column}{key}: {fault}{advice}", number + 1)
}

fn unknown_key(name: &str, value: &Value) -> String {
    let name = name.escape_debug().to_string();
    match meant(&name, Setting::all().map(|setting| setting.key)) {
        _ if value.is_table() => format!("unknown section `[{name}]`: the keys go in no section"),
        Some(meant) => format!("unknown key `{name}`: did you mean `{meant}`?"),
        None => {
            let known: Vec<_> = Setting::all().map(|setting| setting.key).collect();
            format!("unknown key `{name}`: the keys are {}", known.join(", "))
        }
    }
}
