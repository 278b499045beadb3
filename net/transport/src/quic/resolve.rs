//! From an address to the IP addresses worth trying.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use crate::Address;
use crate::address::Place;

const MAX_CANDIDATES: usize = 8;

/// Gives at least one address. Blocks while the system looks a name up.
pub(crate) fn resolve(address: &Address) -> io::Result<Vec<SocketAddr>> {
    let found = match &address.0 {
        Place::Socket(socket) => vec![*socket],
        // Many hosts files list only one of the two.
        Place::Name { name, port } if name.trim_end_matches('.') == "localhost" => {
            both_loopbacks(*port)
        }
        Place::Name { name, port } => (name.as_str(), *port).to_socket_addrs()?.collect(),
    };
    if found.is_empty() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "the name has no IP address"));
    }
    Ok(alternate_families(found))
}

/// As [`resolve`], but "all interfaces", as pasted from a relay's first line, means this machine.
pub(crate) fn destinations(address: &Address) -> io::Result<Vec<SocketAddr>> {
    match &address.0 {
        Place::Socket(socket) if socket.ip().is_unspecified() => Ok(both_loopbacks(socket.port())),
        _ => resolve(address),
    }
}

fn both_loopbacks(port: u16) -> Vec<SocketAddr> {
    let loopbacks = [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()];
    loopbacks.map(|ip| SocketAddr::new(ip, port)).into()
}

/// Keeps the system's order within each family, but lets a broken family delay only every other try.
fn alternate_families(mut found: Vec<SocketAddr>) -> Vec<SocketAddr> {
    let mut ordered: Vec<SocketAddr> = Vec::new();
    while !found.is_empty() && ordered.len() < MAX_CANDIDATES {
        let last_family = ordered.last().map(SocketAddr::is_ipv4);
        let other = found.iter().find(|socket| Some(socket.is_ipv4()) != last_family);
        let next = *other.unwrap_or(&found[0]);
        found.retain(|&socket| socket != next);
        ordered.push(next);
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sockets(list: &str) -> Vec<SocketAddr> {
        list.split(' ').map(|socket| socket.parse().unwrap()).collect()
    }

    #[test]
    fn families_take_turns_and_repeats_go() {
        let found = sockets("[::1]:1 [::1]:1 [::1]:2 [::1]:3 127.0.0.1:4");
        assert_eq!(alternate_families(found), sockets("[::1]:1 127.0.0.1:4 [::1]:2 [::1]:3"));
        let many = (0..50).flat_map(both_loopbacks).collect();
        assert_eq!(alternate_families(many).len(), MAX_CANDIDATES);
    }

    #[test]
    fn all_interfaces_as_a_destination_is_this_machine() {
        let found = destinations(&Address::all_interfaces(7)).unwrap();
        assert_eq!(found, sockets("127.0.0.1:7 [::1]:7"));
    }
}
