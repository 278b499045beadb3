//! The web port.

mod clients;
mod folder;

use std::net::SocketAddr;

use crate::process::Process;

const WEB: [&str; 2] = ["--web", "127.0.0.1:0"];

fn web_of(relay: &Process) -> SocketAddr {
    relay.await_log("hosted elsewhere");
    let log = relay.log();
    let rest = log.split_once("WebSocket on TCP ").unwrap().1;
    rest.split([',', '\n']).next().unwrap().parse().unwrap()
}
