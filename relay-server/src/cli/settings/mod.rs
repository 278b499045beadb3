//! The settings that a flag, a variable and the config file can each give.

mod field;
mod file;
pub(super) mod flags;
mod public;
mod table;
#[cfg(test)]
mod tests;
mod variables;
mod web;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use clap::ArgMatches;
use retick::MAX_SEATS;
use retick_protocol::admission::{Password, TokenVerifier};
use retick_protocol::limits::DEFAULT_STREAM_AFTER_DESYNCS;
use retick_transport::{Address, DEFAULT_PORT};

pub(super) use self::public::PublicAddress;
use self::table::Setting;
use self::web::WebSettings;
use super::signalling::SignalLimits;
use crate::{RelayLimits, RelayOptions};

/// A name this close to a known one is taken for a slip of the hand.
const MAX_TYPO_EDITS: usize = 2;

#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub(super) bind: Option<Address>,
    pub(super) data_dir: Option<PathBuf>,
    pub(super) game: Option<String>,
    pub(super) assets: Option<PathBuf>,
    pub(super) public_addr: Option<PublicAddress>,
    pub(super) metrics: Option<Address>,
    threads: usize,
    network_threads: usize,
    pub(super) grace_period: Duration,
    record: bool,
    pub(super) resume: bool,
    pub(super) agones: bool,
    pub(super) agones_reservation: Duration,
    pub(super) password: Option<Password>,
    password_file: Option<PathBuf>,
    pub(super) require_token: bool,
    token_keys: Vec<TokenVerifier>,
    pub(super) max_players: u8,
    pub(super) limits: RelayLimits,
    pub(super) stream_only: bool,
    /// 0 is never.
    stream_after_desyncs: usize,
    pub(super) web: WebSettings,
    pub(super) signal: Option<Address>,
    pub(super) signal_behind_proxy: bool,
    pub(super) signal_limits: SignalLimits,
    /// Those that hold a password.
    secret_files: Vec<PathBuf>,
    /// By key, for those that are not at their default.
    sources: BTreeMap<&'static str, Source>,
    /// What the operator should hear, though the relay can start.
    pub(super) warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    File,
    Variable,
    Flag,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            bind: None,
            data_dir: None,
            game: None,
            assets: None,
            public_addr: None,
            metrics: None,
            threads: 0,
            network_threads: 0,
            grace_period: Duration::from_secs(60),
            record: true,
            resume: true,
            agones: false,
            agones_reservation: Duration::from_secs(60),
            password: None,
            password_file: None,
            require_token: false,
            token_keys: Vec::new(),
            max_players: MAX_SEATS,
            limits: RelayLimits::default(),
            stream_only: false,
            stream_after_desyncs: DEFAULT_STREAM_AFTER_DESYNCS as usize,
            web: WebSettings::default(),
            signal: None,
            signal_behind_proxy: false,
            signal_limits: SignalLimits::default(),
            secret_files: Vec::new(),
            sources: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }
}

impl Settings {
    /// A bad value is an error even where a source of higher rank replaces it.
    pub(super) fn gather(
        matches: &ArgMatches,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Result<Self, String> {
        let variables = variables::Variables::new(variables);
        let mut settings = Self::default();
        if let Some(path) = flags::config(matches).or_else(|| variables.config()) {
            file::apply(&path, &mut settings)?;
        }
        variables.apply(&mut settings)?;
        flags::apply(matches, &mut settings)?;
        Ok(settings)
    }

    fn set(&mut self, setting: &Setting, source: Source, text: &str) -> Result<(), String> {
        (setting.field)(self).set(text)?;
        self.sources.insert(setting.key, source);
        Ok(())
    }

    /// Chooses between `password` and `password_file` by the rank of their sources. It is a step of
    /// its own, so that commands that need no password need no access to its file.
    pub(super) fn settle_password(&mut self) -> Result<(), String> {
        let Some(path) = self.password_file.clone() else { return Ok(()) };
        let (text, file) = (self.sources.get("password"), self.sources.get("password_file"));
        if text == file {
            return Err("`password` and `password_file` are both given: keep one".to_owned());
        } else if text > file {
            self.password_file = None;
            self.sources.remove("password_file");
            return Ok(());
        }
        let password = file::read_text(&path).and_then(|text| field::password(text.trim()));
        let named = |fault| format!("cannot use the password file {}: {fault}", path.display());
        self.password = Some(password.map_err(named)?);
        self.sources.remove("password");
        self.warnings.extend(file::exposure(&path));
        self.secret_files.push(path);
        Ok(())
    }

    /// The flag, variable or key that gave the password.
    pub(super) fn password_origin(&self) -> Option<String> {
        ["password", "password_file"].into_iter().find_map(|key| self.origin_of(key))
    }

    /// The flag, variable or file that set `key`.
    pub(super) fn origin_of(&self, key: &str) -> Option<String> {
        self.origin(Setting::named(key)?)
    }

    fn origin(&self, setting: &Setting) -> Option<String> {
        Some(match self.sources.get(setting.key)? {
            Source::File => "the config file".to_owned(),
            Source::Variable => setting.variable(),
            Source::Flag => format!("--{}", setting.flag()),
        })
    }

    /// As far as it is known before a port is bound.
    pub(super) fn public_address(&self) -> Option<Address> {
        self.public_addr.as_ref()?.or_port(self.bind.as_ref().map_or(DEFAULT_PORT, Address::port))
    }

    pub(super) fn options(&self) -> RelayOptions {
        let mut options = RelayOptions::new()
            .max_players(self.max_players)
            .limits(self.limits.clone())
            .threads(self.threads)
            .network_threads(self.network_threads)
            .record(self.record)
            .resume(self.resume)
            .stream_only(self.stream_only)
            .stream_after_desyncs(self.stream_after_desyncs.try_into().ok().filter(|&it| it > 0))
            .require_token(self.require_token);
        options.web = self.web.options(self.secret_files.clone());
        if let Some(address) = self.bind.clone() {
            options = options.bind(address);
        }
        if let Some(folder) = &self.data_dir {
            options = options.data_dir(folder);
        }
        if let Some(address) = self.public_address() {
            options = options.public_address(address);
        }
        if let Some(password) = self.password.clone() {
            options = options.password(password);
        }
        self.token_keys.iter().copied().fold(options, RelayOptions::trust_token_key)
    }
}

/// A config file of what is in force, without the password.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut copy = self.clone();
        Setting::all().try_for_each(|setting| {
            let key = setting.key;
            match ((setting.field)(&mut copy).show(), self.origin(setting)) {
                (Some(value), Some(origin)) => writeln!(f, "{key} = {value} # from {origin}"),
                (Some(value), None) => writeln!(f, "{key} = {value}"),
                (None, Some(origin)) => writeln!(f, "# {key} is set by {origin}"),
                (None, None) => writeln!(f, "# {key} is not set"),
            }
        })
    }
}

/// The known name that `typed` is probably a slip for.
fn meant<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distances = known.map(|name| (strsim::osa_distance(&typed, name), name));
    distances.min().filter(|&(edits, _)| edits <= MAX_TYPO_EDITS).map(|(_, name)| name)
}
