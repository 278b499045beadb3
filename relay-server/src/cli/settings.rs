//! The settings that a flag, a variable and the config file can each give.

use std::ffi::OsString;
use std::path::PathBuf;

use retick::MAX_SEATS;
use retick_transport::Address;

use crate::RelayOptions;

const VARIABLE_PREFIX: &str = "RETICK_";
/// A name this close to a known one is taken for a slip of the hand.
const MAX_TYPO_EDITS: usize = 2;

/// What one source says. All sources share each setting's parser.
#[derive(clap::Args, Debug, Default, PartialEq)]
pub(super) struct Settings {
    /// The UDP address to listen on; port 0 picks a free port [env: RETICK_BIND] [default: all
    /// interfaces, port 40000]
    #[arg(long, value_name = "ADDR", value_parser = parse_bind)]
    pub(super) bind: Option<Address>,
    /// The folder for the relay's key, replays and reports [env: RETICK_DATA_DIR] [default: the
    /// platform's data folder]
    #[arg(long, value_name = "DIR")]
    pub(super) data_dir: Option<PathBuf>,
    /// The most players in one room, bots included [env: RETICK_MAX_PLAYERS] [default: as many as
    /// the game allows]
    #[arg(long, value_name = "N", value_parser = parse_max_players, allow_negative_numbers = true)]
    pub(super) max_players: Option<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    Bind,
    DataDir,
    MaxPlayers,
}

impl Key {
    pub(super) const ALL: [Self; 3] = [Self::Bind, Self::DataDir, Self::MaxPlayers];

    /// As the config file spells it. Its variable is the same in capitals.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Bind => "bind",
            Self::DataDir => "data_dir",
            Self::MaxPlayers => "max_players",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|key| key.name() == name)
    }
}

impl Settings {
    pub(super) fn set(&mut self, key: Key, text: &str) -> Result<(), String> {
        match key {
            Key::Bind => self.bind = Some(parse_bind(text)?),
            Key::DataDir => self.data_dir = Some(parse_folder(text)?),
            Key::MaxPlayers => self.max_players = Some(parse_max_players(text)?),
        }
        Ok(())
    }

    /// Fills the gaps from a source of lower rank.
    pub(super) fn or(self, lower: Self) -> Self {
        Self {
            bind: self.bind.or(lower.bind),
            data_dir: self.data_dir.or(lower.data_dir),
            max_players: self.max_players.or(lower.max_players),
        }
    }

    pub(super) fn options(self) -> RelayOptions {
        let defaults = RelayOptions::new();
        RelayOptions {
            bind: self.bind.or(defaults.bind),
            data_dir: self.data_dir,
            max_players: self.max_players.unwrap_or(defaults.max_players),
            ..defaults
        }
    }
}

fn parse_bind(text: &str) -> Result<Address, String> {
    let text = text.trim();
    match text.strip_prefix(':').unwrap_or(text).parse::<u16>() {
        Ok(port) => Err(format!("a port needs a host: for all interfaces, write \"[::]:{port}\"")),
        Err(_) => text.parse::<Address>().map_err(|error| error.to_string()),
    }
}

fn parse_max_players(text: &str) -> Result<u8, String> {
    (text.trim().parse().ok().filter(|players| (1..=MAX_SEATS).contains(players))).ok_or_else(
        || format!("the most players in one room is a whole number from 1 to {MAX_SEATS}"),
    )
}

/// No shell has seen this text, so `~` is still to be expanded.
fn parse_folder(text: &str) -> Result<PathBuf, String> {
    if text.trim().is_empty() {
        return Err("the folder's name is empty".to_owned());
    }
    if let Some(control) = text.chars().find(|character| character.is_control()) {
        return Err(format!(
            "the folder's name holds the control character {control:?}; in TOML, a path with \
             backslashes goes in single quotes"
        ));
    }
    let path = PathBuf::from(text);
    let Ok(under_home) = path.strip_prefix("~") else { return Ok(path) };
    Ok(std::env::home_dir().ok_or("this user has no home folder for `~`")?.join(under_home))
}

/// The known name that `typed` is probably a slip for.
pub(super) fn meant<'a>(typed: &str, mut known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    known.find(|name| strsim::osa_distance(&typed.to_lowercase(), name) <= MAX_TYPO_EDITS)
}

/// What the `RETICK_*` variables say. An empty one counts as unset.
#[derive(Debug, Default)]
pub(super) struct Environment {
    pub(super) settings: Settings,
    pub(super) config: Option<PathBuf>,
    /// Not errors, because clients and orchestrators use the same prefix.
    pub(super) ignored: Vec<String>,
}

impl Environment {
    pub(super) fn read(
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Result<Self, String> {
        let mut found = Self::default();
        for (name, value) in variables.into_iter().filter(|(_, value)| !value.is_empty()) {
            let name = name.to_string_lossy().to_uppercase();
            let Some(setting) = name.strip_prefix(VARIABLE_PREFIX).map(str::to_lowercase) else {
                continue;
            };
            let known = Key::ALL.map(Key::name).into_iter().chain(["config"]);
            if let Some(key) = Key::named(&setting) {
                (value.to_str().ok_or_else(|| "it is not Unicode".to_owned()))
                    .and_then(|text| found.settings.set(key, text))
                    .map_err(|fault| format!("bad value {value:?} for {name}: {fault}"))?;
            } else if setting == "config" {
                found.config = Some(value.into());
            } else if let Some(meant) = meant(&setting, known).map(str::to_uppercase) {
                return Err(format!(
                    "unknown variable {name}: did you mean {VARIABLE_PREFIX}{meant}?"
                ));
            } else {
                found.ignored.push(name);
            }
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[(&str, &str)]) -> Result<Environment, String> {
        Environment::read(variables.iter().map(|&(name, value)| (name.into(), value.into())))
    }

    #[test]
    fn variables_give_settings_and_an_empty_one_is_unset() {
        let found = read(&[
            ("RETICK_BIND", "[::1]:7"),
            ("RETICK_MAX_PLAYERS", ""),
            ("RETICK_CONFIG", "relay.toml"),
            ("RETICK_TOKEN", "a client's"),
            ("BIND", "not ours"),
        ])
        .unwrap();
        assert_eq!(
            found.settings,
            Settings { bind: "[::1]:7".parse().ok(), ..Settings::default() }
        );
        assert_eq!(found.config, Some("relay.toml".into()));
        assert_eq!(found.ignored, ["RETICK_TOKEN"]);
    }

    #[test]
    fn a_bad_or_misspelt_variable_is_named() {
        for (name, value, advice) in [
            ("RETICK_MAX_PLAYERS", "0", "from 1 to 64"),
            ("RETICK_MAX_PLAYERS", "many", "from 1 to 64"),
            ("RETICK_BIND", "4000", "write \"[::]:4000\""),
            ("RETICK_BIND", "udp://host", "URL"),
            ("RETICK_MAXPLAYER", "4", "did you mean RETICK_MAX_PLAYERS?"),
        ] {
            let error = read(&[(name, value)]).unwrap_err();
            assert!(error.contains(name) && error.contains(advice), "{error}");
        }
    }

    #[test]
    fn with_nothing_set_it_is_all_interfaces_on_port_40000() {
        assert_eq!(Settings::default().options().bind, "[::]:40000".parse().ok());
    }
}
