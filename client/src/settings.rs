//! What the menu remembers from one run to the next.

use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// An empty text means that nothing was chosen. The loadout is kept by its ids, which outlast a
/// change of the game's data.
#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
#[serde(default)]
pub(crate) struct Settings {
    pub(crate) name: String,
    pub(crate) character: String,
    pub(crate) style: String,
    pub(crate) equipment: String,
    pub(crate) address: String,
    pub(crate) signalling_server: String,
}

#[derive(Deserialize)]
struct Header {
    version: Option<u32>,
}

pub(crate) fn to_text(settings: &Settings) -> String {
    let values = toml::to_string(settings).expect("the settings are plain text");
    format!("version = {VERSION}\n{values}")
}

pub(crate) fn parse(text: &str) -> Result<Settings, String> {
    let explain = |error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, error.message().trim())
    };
    match toml::from_str::<Header>(text).map_err(explain)?.version.unwrap_or(1) {
        VERSION => {}
        0 => return Err(format!("`version` must be {VERSION}, or left out")),
        later => return Err(format!("they have version {later}, which needs a later release")),
    }
    // An unknown key is refused, since the next save would drop it.
    let known: toml::Table = toml::from_str(&to_text(&Settings::default())).map_err(explain)?;
    let given: toml::Table = toml::from_str(text).map_err(explain)?;
    if let Some(unknown) = given.keys().find(|key| !known.contains_key(*key)) {
        let known = Vec::from_iter(known.keys().map(String::as_str)).join(", ");
        return Err(format!("there is no key {unknown:?}; the keys are {known}"));
    }
    toml::from_str(text).map_err(explain)
}
