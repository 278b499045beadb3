//! Asking a relay's web port for the ways in.

use std::time::Duration;

use js_sys::{Array, JSON};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::alarm::within;
use super::error::Fault;
use super::js;
use crate::{Address, Fingerprint};

const VERSION: f64 = 1.0;
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);

/// What `relay.json` says, and how it came.
pub(super) struct Directions {
    /// `None` if the relay has no UDP port.
    pub(super) quic_port: Option<u16>,
    pub(super) certificate_hashes: Vec<[u8; 32]>,
    pub(super) is_encrypted: bool,
}

/// Only a page that came over plain HTTP itself asks that way, and only if it `may_be_plain`.
pub(super) async fn fetch(address: &Address, may_be_plain: bool) -> Result<Directions, Fault> {
    let is_plain = may_be_plain && js::origin().starts_with("http:");
    let schemes: &[&str] = if is_plain { &["http", "https"] } else { &["https"] };
    let urls = schemes.iter().map(|scheme| format!("{scheme}://{address}/retick/relay.json"));
    let requests = Requests(js::AbortController::new());
    let ask = async {
        for url in urls.clone() {
            if let Some(response) = requests.get(&url, "cors").await {
                return read(&response).await;
            }
        }
        // A browser hides why a request failed, but does show whether one without CORS is answered.
        for url in urls {
            if requests.get(&url, "no-cors").await.is_some() {
                return Err(Fault::Origin { origin: js::origin() });
            }
        }
        Err(if is_plain { Fault::NoAnswer } else { Fault::NoSecureAnswer })
    };
    within(FETCH_TIMEOUT, ask).await.unwrap_or(Err(Fault::NoAnswer))
}

/// Dropping it gives them all up.
struct Requests(js::AbortController);

impl Requests {
    async fn get(&self, url: &str, mode: &str) -> Option<js::Response> {
        let options = js::object([
            ("mode", mode.into()),
            ("cache", "no-store".into()),
            ("signal", self.0.signal()),
        ]);
        js::fetch(url, &options).await.ok().map(JsCast::unchecked_into)
    }
}

impl Drop for Requests {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn read(response: &js::Response) -> Result<Directions, Fault> {
    match response.status() {
        200 => {}
        403 => return Err(Fault::Origin { origin: js::origin() }),
        status @ (429 | 500..) => return Err(Fault::Unavailable { status }),
        _ => return Err(Fault::NoRelay),
    }
    let text = JsFuture::from(response.text()).await.map_err(|_| Fault::NoAnswer)?;
    let json = JSON::parse(&text.as_string().unwrap_or_default()).map_err(|_| Fault::NoRelay)?;
    match js::get(&json, "version").as_f64() {
        Some(version) if version != VERSION => Err(Fault::Version { version }),
        version => version.and_then(|_| parse(&json, response)).ok_or(Fault::NoRelay),
    }
}

fn parse(json: &JsValue, response: &js::Response) -> Option<Directions> {
    let hashes: Array = js::get(json, "certificate_hashes").dyn_into().ok()?;
    let hash = |hex: JsValue| Some(*hex.as_string()?.parse::<Fingerprint>().ok()?.as_bytes());
    Some(Directions {
        quic_port: js::get(json, "quic_port").as_f64().and_then(|it| u16::try_from(it as i64).ok()),
        certificate_hashes: hashes.iter().map(hash).collect::<Option<_>>()?,
        is_encrypted: response.url().starts_with("https:"),
    })
}
