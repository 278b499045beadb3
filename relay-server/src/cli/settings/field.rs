//! Values as people write them.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use bytesize::ByteSize;
use retick::MAX_SEATS;
use retick_protocol::admission::{Password, TokenVerifier};
use retick_transport::{Address, Origins};
use toml::Value;

use super::PublicAddress;

/// Keeps sums of times far from overflow.
const MAX_TIME: Duration = Duration::from_secs(365 * 24 * 3600);

/// Where a setting's value goes, and so how it is read.
pub(super) enum Field<'a> {
    Name(&'a mut Option<String>),
    Listen(&'a mut Option<Address>),
    Public(&'a mut Option<PublicAddress>),
    Folder(&'a mut Option<PathBuf>),
    File(&'a mut Option<PathBuf>),
    Secret(&'a mut Option<Password>),
    Keys(&'a mut Vec<TokenVerifier>),
    Origins(&'a mut Vec<String>),
    Switch(&'a mut bool),
    Seats(&'a mut u8),
    /// From 0.
    Count(&'a mut usize),
    /// From 1.
    Limit(&'a mut usize),
    Rate(&'a mut u32),
    MemorySize(&'a mut usize),
    DiskSize(&'a mut u64),
    Time(&'a mut Duration),
}

impl Field<'_> {
    /// The error never quotes a secret.
    pub(super) fn set(self, text: &str) -> Result<(), String> {
        let word = text.trim();
        match self {
            Self::Name(field) => *field = Some(word.to_owned()),
            Self::Listen(field) => *field = Some(listen_address(word)?),
            Self::Public(field) => *field = Some(word.parse()?),
            Self::Folder(field) | Self::File(field) => *field = Some(path(text)?),
            Self::Secret(field) => *field = Some(password(text)?),
            Self::Keys(field) => *field = keys(word)?,
            Self::Origins(field) => *field = origins(word)?,
            Self::Switch(field) => *field = switch(word)?,
            Self::Seats(field) => *field = number(word, 1, MAX_SEATS)?,
            Self::Count(field) => *field = number(word, 0, u32::MAX as usize)?,
            Self::Limit(field) => *field = number(word, 1, u32::MAX as usize)?,
            Self::Rate(field) => *field = number(word, 1, u32::MAX)?,
            Self::MemorySize(field) => *field = size(word)?.try_into().unwrap_or(usize::MAX),
            Self::DiskSize(field) => *field = size(word)?,
            Self::Time(field) => *field = time(word)?,
        }
        Ok(())
    }

    /// The value as a config file would give it. `None` if it is unset, and for a secret.
    pub(super) fn show(&self) -> Option<Value> {
        let text = |value: &dyn Display| Value::String(value.to_string());
        Some(match self {
            Self::Name(field) => text(field.as_ref()?),
            Self::Listen(field) => text(field.as_ref()?),
            Self::Public(field) => text(field.as_ref()?),
            Self::Folder(field) | Self::File(field) => text(&field.as_ref()?.display()),
            Self::Secret(_) => return None,
            Self::Keys(field) if field.is_empty() => return None,
            Self::Keys(field) => Value::Array(field.iter().map(|key| text(key)).collect()),
            Self::Origins(field) if field.is_empty() => return None,
            Self::Origins(field) => Value::Array(field.iter().map(|site| text(site)).collect()),
            Self::Switch(field) => Value::Boolean(**field),
            Self::Seats(field) => Value::Integer((**field).into()),
            Self::Count(field) | Self::Limit(field) => Value::Integer(**field as i64),
            Self::Rate(field) => Value::Integer((**field).into()),
            Self::MemorySize(field) => text(&exact_size(**field as u64)),
            Self::DiskSize(field) => text(&exact_size(**field)),
            Self::Time(field) => text(&humantime::format_duration(**field)),
        })
    }

    pub(super) fn value_name(&self) -> &'static str {
        match self {
            Self::Name(_) => "NAME",
            Self::Listen(_) | Self::Public(_) => "ADDR",
            Self::Folder(_) => "DIR",
            Self::File(_) => "FILE",
            Self::Secret(_) => "TEXT",
            Self::Keys(_) => "HEX",
            Self::Origins(_) => "URL",
            Self::Switch(_) => "BOOL",
            Self::Seats(_) | Self::Count(_) | Self::Limit(_) | Self::Rate(_) => "N",
            Self::MemorySize(_) | Self::DiskSize(_) => "SIZE",
            Self::Time(_) => "TIME",
        }
    }
}

fn listen_address(text: &str) -> Result<Address, String> {
    match text.strip_prefix(':').unwrap_or(text).parse::<u16>() {
        Ok(port) => Err(format!(
            "a port needs a host: write \"[::]:{port}\" for all interfaces, or \
             \"127.0.0.1:{port}\" for this machine alone"
        )),
        Err(_) => text.parse::<Address>().map_err(|error| error.to_string()),
    }
}

/// Perhaps no shell has seen this text, so `~` is still to be expanded.
fn path(text: &str) -> Result<PathBuf, String> {
    if text.trim().is_empty() {
        return Err("the name is empty".to_owned());
    }
    if let Some(control) = text.chars().find(|character| character.is_control()) {
        return Err(format!(
            "the name holds the control character {control:?}; in TOML, a path with backslashes \
             goes in single quotes"
        ));
    }
    let path = PathBuf::from(text);
    let Ok(under_home) = path.strip_prefix("~") else { return Ok(path) };
    Ok(std::env::home_dir().ok_or("this user has no home folder for `~`")?.join(under_home))
}

/// Drops the line end that an editor, `echo` or a Windows file of variables leaves.
pub(super) fn password(text: &str) -> Result<Password, String> {
    let text = text.trim_end_matches(['\r', '\n']);
    if text.trim().is_empty() {
        return Err("the password is empty; for an open relay, leave the setting out".to_owned());
    }
    if text.chars().any(char::is_control) {
        return Err("the password must be one line with no control character; in TOML, one with \
                    backslashes goes in single quotes"
            .to_owned());
    }
    Ok(Password::new(text))
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ', '\n', '\r']).filter(|word| !word.is_empty())
}

fn origins(text: &str) -> Result<Vec<String>, String> {
    Origins::only(words(text)).map_err(|error| error.to_string())?;
    Ok(words(text).map(str::to_owned).collect())
}

fn keys(text: &str) -> Result<Vec<TokenVerifier>, String> {
    let parse = |(index, word): (usize, &str)| {
        word.parse().map_err(|error| format!("key {}: {error}", index + 1))
    };
    words(text).enumerate().map(parse).collect()
}

fn switch(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err("it must be true or false".to_owned()),
    }
}

fn number<T: FromStr + PartialOrd + Display>(text: &str, least: T, most: T) -> Result<T, String> {
    (text.parse().ok().filter(|number| (&least..=&most).contains(&number)))
        .ok_or_else(|| format!("it must be a whole number from {least} to {most}"))
}

fn size(text: &str) -> Result<u64, String> {
    (text.parse::<ByteSize>().map(|size| size.as_u64()))
        .map_err(|_| "it must be a size, such as 4096, 64KiB, 500MB or 1.5GiB".to_owned())
}

/// In the largest unit that loses nothing.
fn exact_size(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1_000_000_000, "GB"), (1 << 20, "MiB"), (1_000_000, "MB")];
    let mut units = units.into_iter().chain([(1 << 10, "KiB"), (1000, "kB")]);
    let (size, unit) =
        units.find(|&(size, _)| bytes >= size && bytes.is_multiple_of(size)).unwrap_or((1, "B"));
    format!("{}{unit}", bytes / size)
}

/// A bare number is in seconds. Lower case keeps `5M` from meaning months.
fn time(text: &str) -> Result<Duration, String> {
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    (time.filter(|&time| time <= MAX_TIME))
        .ok_or_else(|| "it must be a time of up to a year, such as 90, 45s, 5m or 1h30m".to_owned())
}
