//! The settings, in the browser's storage for this site.

use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use super::Args;
use crate::settings::{Settings, parse, to_text};

const KEY: &str = "retick-arena/settings";

#[wasm_bindgen(js_namespace = localStorage)]
extern "C" {
    #[wasm_bindgen(catch, js_name = getItem)]
    fn get_item(key: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(catch, js_name = setItem)]
    fn set_item(key: &str, value: &str) -> Result<(), JsValue>;
}

pub(crate) struct SettingsStore(Settings);

impl SettingsStore {
    /// `None` if the browser keeps nothing for this site.
    pub(crate) fn of(_: &Args) -> Result<Option<Self>, String> {
        let Ok(text) = get_item(KEY) else { return Ok(None) };
        let saved = text.as_deref().map(parse).transpose().map_err(|cause| {
            format!(
                "cannot read the settings that this browser keeps: {cause}. Nothing is remembered \
                 until you clear this site's data"
            )
        })?;
        Ok(Some(Self(saved.unwrap_or_default())))
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0
    }

    pub(crate) fn save(&mut self, settings: Settings) -> Result<(), String> {
        let refusal = |_| "this browser's storage is full, or closed to this site";
        set_item(KEY, &to_text(&settings)).map_err(refusal)?;
        self.0 = settings;
        Ok(())
    }
}
