//! The parts of the browser that a connection uses.

use js_sys::{Array, Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::Error;

/// A browser reads a download's bytes a little after the click.
const DOWNLOAD_LIFE_MILLIS: u32 = 60_000;

#[wasm_bindgen]
extern "C" {
    pub(super) type Storage;
    #[wasm_bindgen(method, catch, js_name = getItem)]
    pub(super) fn get(this: &Storage, key: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = setItem)]
    pub(super) fn set(this: &Storage, key: &str, value: &str) -> Result<(), JsValue>;

    type Blob;
    #[wasm_bindgen(constructor, catch)]
    fn new(parts: &Array, options: &Object) -> Result<Blob, JsValue>;
    #[wasm_bindgen(catch, js_namespace = URL, js_name = createObjectURL)]
    fn create_url(blob: &Blob) -> Result<String, JsValue>;
    #[wasm_bindgen(js_namespace = URL, js_name = revokeObjectURL)]
    fn revoke_url(url: &str);
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &JsValue, millis: u32);

    type Element;
    #[wasm_bindgen(catch, js_namespace = document, js_name = createElement)]
    fn create_element(tag: &str) -> Result<Element, JsValue>;
    #[wasm_bindgen(method, js_name = setAttribute)]
    fn set_attribute(this: &Element, name: &str, value: &str);
    #[wasm_bindgen(method)]
    fn click(this: &Element);
}

/// A browser that denies storage throws at the very mention of it.
fn global(name: &str) -> Option<JsValue> {
    Reflect::get(&js_sys::global(), &name.into()).ok().filter(JsValue::is_object)
}

pub(super) fn storage(name: &str) -> Option<Storage> {
    global(name).map(JsCast::unchecked_into)
}

pub(super) fn page_url() -> Option<String> {
    Reflect::get(&global("location")?, &"href".into()).ok()?.as_string()
}

/// Has the browser save `bytes` as a file. Call it on a click or a key press: a browser may block a
/// download that nobody asked for, and does not say so.
pub fn download(file_name: &str, bytes: &[u8]) -> Result<(), Error> {
    let start = || {
        let options = Object::new();
        Reflect::set(&options, &"type".into(), &"application/octet-stream".into())?;
        let anchor = create_element("a")?;
        let url = create_url(&Blob::new(&Array::of1(&Uint8Array::from(bytes)), &options)?)?;
        anchor.set_attribute("href", &url);
        anchor.set_attribute("download", file_name);
        anchor.click();
        set_timeout(&Closure::once_into_js(move || revoke_url(&url)), DOWNLOAD_LIFE_MILLIS);
        Ok(())
    };
    start().map_err(|_: JsValue| Error::System(format!("this browser cannot save {file_name}")))
}
