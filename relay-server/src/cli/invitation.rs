//! The command that friends type, and the link that they open.

use std::net::SocketAddr;

use retick_transport::Address;
use tracing::info;

use super::settings::Settings;
use crate::{Relay, addresses};

pub(super) struct Invitation {
    command: String,
    /// The flags that get a player in, with stand-ins for secrets and folders.
    admission: String,
    /// Where a native client can fall back to.
    web_port: Option<u16>,
}

impl Invitation {
    pub(super) fn new(command: String, relay: &Relay, settings: &Settings) -> Self {
        let secret = match (settings.require_token, &settings.password) {
            (true, _) => " --token TOKEN",
            (false, Some(_)) => " --password PASSWORD",
            (false, None) => "",
        };
        let assets = if settings.assets.is_some() { " --assets DIR" } else { "" };
        let admission = format!("--fingerprint {}{secret}{assets}", relay.fingerprint());
        let is_direct = !settings.web.is_behind_proxy && !settings.agones;
        let web_port = relay.web_address().filter(|_| is_direct).map(|web| web.port());
        Self { command, admission, web_port }
    }

    pub(super) fn log(&self, address: &Address) {
        let (who, quote) = wording(address);
        let Self { command, admission, web_port } = self;
        let web_port = web_port.filter(|&port| port != address.port());
        let web = web_port.map(|port| format!(" --web-port {port}")).unwrap_or_default();
        info!("{who} join with: {command} --server {quote}{address}{quote}{web} {admission}");
    }
}

/// `public` is where players reach the UDP port, if that was given.
pub(super) fn log_for_browsers(relay: &Relay, public: Option<&Address>, settings: &Settings) {
    let web = &settings.web;
    if let Some(local) = relay.web_address() {
        match &web.folder {
            Some(folder) => info!("serving {} and the WebSocket on TCP {local}", folder.display()),
            None => info!("serving the WebSocket on TCP {local}, and no page: see --web-dir"),
        }
    }
    // Only the operator knows a proxy's URL, and only the sidecar a pod's ports.
    if settings.agones || web.is_behind_proxy {
        return;
    }
    let secret = match (settings.require_token, &settings.password) {
        (true, _) => "#token=TOKEN",
        (false, Some(_)) => "#password=PASSWORD",
        (false, None) => "",
    };
    let web_addresses = relay.web_address().map(|local| reachable(local, settings));
    for address in web_addresses.iter().flatten().filter(|_| web.folder.is_some()) {
        let scheme = if web.certificate.is_some() { "https" } else { "http" };
        info!("{} play in a browser at: {scheme}://{address}/{secret}", wording(address).0);
    }
    // A page on https cannot ask a web port that has no real certificate.
    let own = || relay.join_addresses().first().map(|&own| own.into());
    let ending = match (web_addresses.as_ref().and_then(|all| all.first()), &web.certificate) {
        (Some(address), Some(_)) => Some(format!("relay={address}")),
        (None, Some(_)) => public.cloned().or_else(own).map(|quic| format!("quic={quic}")),
        (_, None) => (public.cloned().or_else(own))
            .map(|quic| format!("quic={quic}&cert={}", relay.certificate_hashes().join(","))),
    };
    if let Some(ending) = ending {
        let lasting = if web.certificate.is_some() { "" } else { ", for 12 days at least" };
        info!(
            "a page that is hosted elsewhere connects with this in its link{lasting}: ?{ending}{secret}"
        );
    }
}

/// Where friends find a TCP port that is bound at `local`.
pub(super) fn reachable(local: SocketAddr, settings: &Settings) -> Vec<Address> {
    match settings.public_addr.as_ref().and_then(|public| public.at_port(local.port())) {
        Some(public) => vec![public],
        None => addresses::to_share(local).into_iter().map(Address::from).collect(),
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
