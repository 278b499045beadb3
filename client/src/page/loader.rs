//! What `index.html` does for the game.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_namespace = retickPage)]
extern "C" {
    /// The page's address or, after a reload, that of the match that it was in.
    pub(super) fn link() -> String;

    /// An empty `relay` is the link's own, and an empty `name` a guest's.
    #[wasm_bindgen(js_name = rememberMatch)]
    pub(super) fn remember_match(relay: &str, room: &str, name: &str, spectates: bool);

    #[wasm_bindgen(js_name = forgetMatch)]
    pub(super) fn forget_match();

    #[wasm_bindgen(js_name = showGame)]
    pub(super) fn show_game();

    /// Covers the game with a message, for good.
    pub(super) fn fail(title: &str, text: &str);

    /// Whether the player has made the gesture that a browser wants before any sound.
    #[wasm_bindgen(js_name = isAudible)]
    pub(crate) fn is_audible() -> bool;

    #[wasm_bindgen(js_name = reportError)]
    pub(crate) fn report_error(text: &str);

    #[wasm_bindgen(js_name = reportSummary)]
    pub(crate) fn report_summary(summary: &str);

    /// Ends an unattended run, with what was reported.
    pub(super) fn finish(exit_code: u8);
}
