//! The command that friends type.

use std::net::SocketAddr;

use retick_transport::{Address, Fingerprint};
use tracing::info;

use super::settings::Settings;

pub(super) struct Invitation {
    command: String,
    /// The flags that get a player in, with stand-ins for secrets and folders.
    admission: String,
}

impl Invitation {
    pub(super) fn new(command: String, fingerprint: Fingerprint, settings: &Settings) -> Self {
        let secret = match (settings.require_token, &settings.password) {
            (true, _) => " --token TOKEN",
            (false, Some(_)) => " --password PASSWORD",
            (false, None) => "",
        };
        let assets = if settings.assets.is_some() { " --assets DIR" } else { "" };
        Self { command, admission: format!("--fingerprint {fingerprint}{secret}{assets}") }
    }

    pub(super) fn log(&self, address: &Address) {
        let (who, quote) = wording(address);
        let Self { command, admission } = self;
        info!("{who} join with: {command} --server {quote}{address}{quote} {admission}");
    }
}

/// For `--signal`, which is served at `address`.
pub(super) fn log_for_peers(command: &str, address: &Address) {
    let (who, quote) = wording(address);
    info!("{who} play peer to peer with: {command} --p2p {quote}ws://{address}/ROOM{quote}");
}

/// Who can reach `address`, and the quote that it needs.
fn wording(address: &Address) -> (&'static str, &'static str) {
    let address = address.to_string();
    let is_local = address.parse().is_ok_and(|socket: SocketAddr| socket.ip().is_loopback());
    let who = if is_local { "on this machine only," } else { "friends" };
    // Some shells read an IPv6 address's brackets as a pattern. All of them take double quotes.
    (who, if address.contains('[') { "\"" } else { "" })
}
