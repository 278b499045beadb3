//! The command that friends type, and the link that they open.

use std::net::SocketAddr;
use std::time::Duration;

use retick_transport::Address;
use retick_transport::quic::Certificates;
use tokio::time::sleep;
use tracing::info;

use super::settings::Settings;
use crate::{Relay, addresses};

const RENEWAL_CHECK_INTERVAL: Duration = Duration::from_secs(600);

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
    let own = || relay.join_addresses().first().map(|&own| own.into());
    let (Some(quic), Some(certificates)) = (public.cloned().or_else(own), relay.certificates())
    else {
        return;
    };
    let lead = "a page that is hosted elsewhere connects with this in its link";
    match web_addresses.as_ref().and_then(|all| all.first()) {
        // A page on https cannot ask a web port that has no real certificate.
        _ if web.certificate.is_none() => {
            tokio::spawn(announce_hashes(certificates.clone(), move |hashes| {
                info!("{lead}, for 12 days at least: ?quic={quic}&cert={hashes}{secret}");
            }));
        }
        Some(address) => info!("{lead}: ?relay=https://{address}{secret}"),
        None => info!("{lead}: ?quic={quic}{secret}"),
    }
}

/// Announces them at once, and again after each renewal.
fn announce_hashes(
    certificates: Certificates,
    announce: impl Fn(&str),
) -> impl Future<Output = ()> {
    let mut announced = certificates.hashes();
    announce(&announced.join(","));
    async move {
        loop {
            sleep(RENEWAL_CHECK_INTERVAL).await;
            let hashes = certificates.hashes();
            if hashes != announced {
                announce(&hashes.join(","));
                announced = hashes;
            }
        }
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

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::time::SystemTime;

    use retick_transport::quic::RelayKey;
    use tokio::time::{Instant, timeout};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_hashes_are_announced_again_once_for_each_renewal() {
        let (today, start, said) = (SystemTime::now(), Instant::now(), RefCell::new(Vec::new()));
        let certificates = Certificates::ephemeral(&RelayKey::ephemeral());
        let certificates = certificates.with_clock(move || today + start.elapsed());
        let announcing = announce_hashes(certificates, |it| said.borrow_mut().push(it.to_owned()));
        let term = Duration::from_secs(12 * 24 * 3600);
        let _ = timeout(term + RENEWAL_CHECK_INTERVAL / 2, announcing).await;
        let [first, second] = &said.borrow()[..] else { panic!("{said:?}") };
        assert_eq!(first.split(',').next_back(), second.split(',').next());
    }
}
