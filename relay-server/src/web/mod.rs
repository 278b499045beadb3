//! The relay's TCP port: the WebSocket, what a page must know to connect, and the page itself.

mod files;
mod folder;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use retick_transport::quic::{Certificates, RelayKey};
use retick_transport::websocket::{Request, Response, Site, WebSettings, WebSocketListener};
use retick_transport::{Address, Origins};
use serde_json::json;

use self::folder::Folder;
use crate::{RelayOptions, StartError};

const RELAY_JSON_PATH: &str = "/retick/relay.json";
const RELAY_JSON_VERSION: u32 = 1;
const NO_FOLDER_PAGE: &str = include_str!("no_folder.html");

#[derive(Clone, Debug, Default)]
pub(crate) struct WebOptions {
    pub(crate) bind: Option<Address>,
    pub(crate) folder: Option<PathBuf>,
    /// The chain and its private key.
    pub(crate) certificate: Option<(PathBuf, PathBuf)>,
    pub(crate) origins: Origins,
    pub(crate) is_behind_proxy: bool,
    /// Further files that the folder must not hold.
    pub(crate) secrets: Vec<PathBuf>,
}

/// What a relay serves, once it is known to give no secret away.
pub(crate) struct Pages(Option<Folder>);

impl WebOptions {
    /// Creates no file, so that a refusal leaves no key in the folder.
    pub(crate) fn pages(&self, data_dir: Option<&Path>) -> Result<Pages, StartError> {
        let Some(path) = self.folder.as_ref().filter(|_| self.bind.is_some()) else {
            return Ok(Pages(None));
        };
        let key = self.certificate.iter().map(|(_, key)| key);
        let secrets = key.chain(&self.secrets).map(PathBuf::as_path).chain(data_dir);
        let refused = |problem| StartError::WebDir { path: path.clone(), problem };
        Folder::open(path, secrets).map(Some).map(Pages).map_err(refused)
    }

    pub(crate) fn certificates(
        &self,
        key: &RelayKey,
        data_dir: Option<&Path>,
    ) -> Result<Certificates, StartError> {
        Ok(match (&self.certificate, data_dir) {
            (Some((chain, private_key)), _) => Certificates::from_files(key, chain, private_key)?,
            (None, Some(data_dir)) => Certificates::self_signed(key, data_dir)?,
            (None, None) => Certificates::ephemeral(key),
        })
    }
}

/// Answers every request but the socket's.
pub(crate) struct RelaySite {
    pub(crate) game: &'static str,
    pub(crate) certificates: Certificates,
    /// As players reach it. The two ports need each other's numbers, so it is set a moment late.
    pub(crate) quic_port: Arc<OnceLock<Option<u16>>>,
    pub(crate) pages: Pages,
}

impl RelaySite {
    pub(crate) fn listen(
        self,
        address: &Address,
        options: &RelayOptions,
    ) -> Result<WebSocketListener, StartError> {
        let settings = WebSettings::new(self.certificates.clone())
            .with_origins(options.allowed_origins())
            .with_port(options.port_settings())
            .with_proxy(options.web.is_behind_proxy)
            .with_site(self);
        Ok(WebSocketListener::bind(address, options.limits.for_links(), settings)?)
    }

    fn relay_json(&self, request: &Request) -> Response {
        if !request.is_origin_allowed() {
            return Response::text(403, "this relay does not allow the page's origin");
        }
        let Some(quic_port) = self.quic_port.get() else {
            return Response::text(503, "the relay is starting");
        };
        let object = json!({
            "version": RELAY_JSON_VERSION,
            "game": self.game,
            "fingerprint": self.certificates.key().fingerprint().to_string(),
            "quic_port": quic_port,
            "certificate_hashes": self.certificates.hashes(),
        });
        Response::new(200)
            .header("content-type", "application/json")
            .header("cache-control", "no-store")
            .header("access-control-allow-origin", request.header("origin").unwrap_or("*"))
            .body(object.to_string())
    }
}

impl Site for RelaySite {
    fn answer(&self, request: &Request) -> Response {
        match (request.path(), &self.pages.0) {
            (RELAY_JSON_PATH, _) => self.relay_json(request),
            (_, Some(folder)) => files::answer(folder, request),
            ("/", None) => Response::new(200)
                .header("content-type", "text/html; charset=utf-8")
                .header("cache-control", "no-store")
                .body(NO_FOLDER_PAGE),
            (_, None) => Response::text(404, "not found"),
        }
    }
}
