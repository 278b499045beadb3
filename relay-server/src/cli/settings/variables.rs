//! Settings from `RETICK_*` variables.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::field::Field;
use super::table::{Setting, VARIABLE_PREFIX};
use super::{Settings, Source, meant};

const CONFIG_KEY: &str = "config";
/// A player's shell can hold these. They mean nothing to a relay.
const CLIENT_KEYS: [&str; 7] =
    ["token", "fingerprint", "p2p", "stun", "turn", "turn_user", "turn_password"];

/// By name in lower case, without the prefix. An empty one counts as unset.
pub(super) struct Variables(BTreeMap<String, OsString>);

impl Variables {
    pub(super) fn new(all: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        let ours = all.into_iter().filter_map(|(name, value)| {
            let name = name.to_string_lossy().to_uppercase();
            let key = name.strip_prefix(VARIABLE_PREFIX)?.to_lowercase();
            (!value.is_empty()).then_some((key, value))
        });
        Self(ours.collect())
    }

    pub(super) fn config(&self) -> Option<PathBuf> {
        self.0.get(CONFIG_KEY).map(PathBuf::from)
    }

    pub(super) fn apply(&self, settings: &mut Settings) -> Result<(), String> {
        for (key, value) in &self.0 {
            let name = format!("{VARIABLE_PREFIX}{}", key.to_uppercase());
            let known = Setting::all().map(|setting| setting.key).chain([CONFIG_KEY]);
            if let Some(setting) = Setting::named(key) {
                set(settings, setting, value)?;
            } else if key == CONFIG_KEY || CLIENT_KEYS.contains(&&**key) || is_link(key, value) {
                continue;
            } else if let Some(meant) = meant(key, known).map(str::to_uppercase) {
                return Err(format!(
                    "unknown variable {name}: did you mean {VARIABLE_PREFIX}{meant}?"
                ));
            } else {
                // Not an error, because a game's own programs may use the prefix.
                let advice = if key == "port" { "; the port is part of RETICK_BIND" } else { "" };
                settings.warnings.push(format!(
                    "ignoring the variable {name:?}: the relay has no such setting{advice}"
                ));
            }
        }
        Ok(())
    }
}

fn set(settings: &mut Settings, setting: &Setting, value: &OsStr) -> Result<(), String> {
    // A key is public, but a private one can be pasted by mistake.
    let shown = match (setting.field)(settings) {
        Field::Secret(_) | Field::Keys(_) => String::new(),
        _ => format!(" {value:?}"),
    };
    (value.to_str().ok_or_else(|| "it is not Unicode".to_owned()))
        .and_then(|text| settings.set(setting, Source::Variable, text))
        .map_err(|fault| format!("bad value{shown} for {}: {fault}", setting.variable()))
}

/// Kubernetes sets variables for each Service. For one named `retick-relay` they include
/// `RETICK_RELAY_SERVICE_HOST`, `RETICK_RELAY_PORT=udp://…` and `RETICK_RELAY_PORT_40000_UDP_ADDR`.
fn is_link(key: &str, value: &OsStr) -> bool {
    let words: Vec<_> = key.split('_').collect();
    (words.last() == Some(&"port") && value.to_string_lossy().contains("://"))
        || words.windows(2).any(|pair| match pair {
            ["service", "host" | "port"] => true,
            ["port", number] => number.parse::<u16>().is_ok(),
            _ => false,
        })
}
