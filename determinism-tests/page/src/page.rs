//! The elements of `index.html`.

use js_sys::{JSON, Reflect};
use retick_connection::SavedReport;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = document, js_name = getElementById)]
    fn element(id: &str) -> JsValue;
}

fn set(target: &JsValue, key: &str, value: impl Into<JsValue>) {
    Reflect::set(target, &key.into(), &value.into()).expect("index.html has the element");
}

/// Shows `json` as the text of an element, and as a global variable.
pub(crate) fn show(id: &str, variable: &str, json: &serde_json::Value) {
    let text = format!("{json:#}");
    set(&js_sys::global(), variable, JSON::parse(&text).expect("it was printed as JSON"));
    set(&element(id), "textContent", text);
}

pub(crate) fn offer_report(report: &SavedReport) {
    let (report, button) = (report.clone(), element("save"));
    let save = move || report.download().map_err(JsError::from);
    set(&button, "onclick", Closure::<dyn Fn() -> Result<(), JsError>>::new(save).into_js_value());
    set(&button, "hidden", false);
}
