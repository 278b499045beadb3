//! The parts of the browser that the links use.
//!
//! `web-sys` has WebTransport only behind a compiler flag, which every user would have to set.

use js_sys::{Function, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    pub(super) fn set_timeout(callback: &Function, millis: f64) -> f64;
    #[wasm_bindgen(js_name = clearTimeout)]
    pub(super) fn clear_timeout(timer: f64);

    #[wasm_bindgen(catch)]
    pub(super) async fn fetch(url: &str, options: &Object) -> Result<JsValue, JsValue>;
    pub(super) type Response;
    #[wasm_bindgen(method, getter)]
    pub(super) fn status(this: &Response) -> u16;
    #[wasm_bindgen(method, getter)]
    pub(super) fn url(this: &Response) -> String;
    #[wasm_bindgen(method)]
    pub(super) fn text(this: &Response) -> Promise;

    pub(super) type AbortController;
    #[wasm_bindgen(constructor)]
    pub(super) fn new() -> AbortController;
    #[wasm_bindgen(method, getter)]
    pub(super) fn signal(this: &AbortController) -> JsValue;
    #[wasm_bindgen(method)]
    pub(super) fn abort(this: &AbortController);

    pub(super) type WebSocket;
    #[wasm_bindgen(constructor, catch)]
    pub(super) fn new(url: &str) -> Result<WebSocket, JsValue>;
    #[wasm_bindgen(method, getter, js_name = bufferedAmount)]
    pub(super) fn buffered_amount(this: &WebSocket) -> f64;
    #[wasm_bindgen(method, catch)]
    pub(super) fn send(this: &WebSocket, frame: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub(super) fn close(this: &WebSocket);

    #[derive(Clone)]
    pub(super) type WebTransport;
    #[wasm_bindgen(constructor, catch)]
    pub(super) fn new(url: &str, options: &Object) -> Result<WebTransport, JsValue>;
    #[wasm_bindgen(method, getter)]
    pub(super) fn ready(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    pub(super) fn closed(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    pub(super) fn datagrams(this: &WebTransport) -> Datagrams;
    #[wasm_bindgen(method, getter, js_name = incomingUnidirectionalStreams)]
    pub(super) fn incoming_streams(this: &WebTransport) -> Stream;
    #[wasm_bindgen(method, js_name = createUnidirectionalStream)]
    pub(super) fn create_stream(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, catch)]
    pub(super) fn close(this: &WebTransport, info: &Object) -> Result<(), JsValue>;

    pub(super) type Datagrams;
    #[wasm_bindgen(method, getter)]
    pub(super) fn readable(this: &Datagrams) -> Stream;
    #[wasm_bindgen(method, getter)]
    pub(super) fn writable(this: &Datagrams) -> Option<Stream>;
    #[wasm_bindgen(method, catch, js_name = createWritable)]
    pub(super) fn create_writable(this: &Datagrams) -> Result<Stream, JsValue>;

    /// A `ReadableStream` or a `WritableStream`.
    pub(super) type Stream;
    #[wasm_bindgen(method, js_name = getReader)]
    pub(super) fn reader(this: &Stream) -> Reader;
    #[wasm_bindgen(method, js_name = getWriter)]
    pub(super) fn writer(this: &Stream) -> Writer;

    pub(super) type Reader;
    #[wasm_bindgen(method)]
    pub(super) fn read(this: &Reader) -> Promise;
    #[wasm_bindgen(method)]
    pub(super) fn cancel(this: &Reader) -> Promise;

    pub(super) type Writer;
    #[wasm_bindgen(method)]
    pub(super) fn write(this: &Writer, chunk: &Uint8Array) -> Promise;
    #[wasm_bindgen(method)]
    pub(super) fn close(this: &Writer) -> Promise;
}

/// A property, which is `undefined` if there is none.
pub(super) fn get(target: &JsValue, key: &str) -> JsValue {
    Reflect::get(target, &key.into()).unwrap_or_default()
}

/// Sets a property, unless the browser objects to it.
pub(super) fn set(target: &JsValue, key: &str, value: impl Into<JsValue>) {
    let _ = Reflect::set(target, &key.into(), &value.into());
}

pub(super) fn object<const N: usize>(fields: [(&str, JsValue); N]) -> Object {
    let object = Object::new();
    fields.into_iter().for_each(|(key, value)| set(&object, key, value));
    object
}

pub(super) fn global(key: &str) -> JsValue {
    get(&js_sys::global(), key)
}

/// The page's scheme, host and port.
pub(super) fn origin() -> String {
    get(&global("location"), "origin").as_string().unwrap_or_default()
}

/// The text of something that was thrown.
pub(super) fn message_of(thrown: JsValue) -> String {
    let message = get(&thrown, "message").as_string().or_else(|| thrown.as_string());
    message.map_or("no reason given".to_owned(), |text| text.trim_end_matches('.').to_owned())
}
