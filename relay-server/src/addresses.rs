//! The addresses at which others can reach this machine, and those that they come from.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

const MAX_SHARED_ADDRESSES: usize = 3;
/// Bridges to containers and virtual machines, which no friend can reach.
const PRIVATE_INTERFACE_PREFIXES: [&str; 5] = ["docker", "br-", "veth", "virbr", "vEthernet"];

/// Where to tell friends to find a relay that has bound `local`. Sends nothing.
pub(crate) fn to_share(local: SocketAddr) -> Vec<SocketAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    choose(local, interfaces.iter().map(|interface| (interface.name.as_str(), interface.ip())))
}

/// What counts as one address. One IPv6 host can use every address of its /64.
pub(crate) fn network(ip: IpAddr) -> IpAddr {
    match ip.to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip @ IpAddr::V4(_) => ip,
    }
}

fn choose<'a>(
    local: SocketAddr,
    interfaces: impl Iterator<Item = (&'a str, IpAddr)>,
) -> Vec<SocketAddr> {
    if !local.ip().is_unspecified() {
        return vec![local];
    }
    let is_private = |name: &str| PRIVATE_INTERFACE_PREFIXES.iter().any(|p| name.starts_with(p));
    let mut found: Vec<_> = interfaces
        .filter(|&(_, ip)| leaves_the_machine(ip) && (ip.is_ipv4() || local.is_ipv6()))
        .collect();
    found.sort_by_key(|&(name, ip)| (is_private(name), ip.is_ipv6()));
    if found.is_empty() {
        found.push(("", Ipv4Addr::LOCALHOST.into()));
    }
    let with_port = |(_, ip)| SocketAddr::new(ip, local.port());
    found.into_iter().take(MAX_SHARED_ADDRESSES).map(with_port).collect()
}

fn leaves_the_machine(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => !ip.is_loopback() && !ip.is_link_local(),
        IpAddr::V6(ip) => !ip.is_loopback() && !ip.is_unicast_link_local(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAPTOP: [(&str, &str); 5] = [
        ("lo", "127.0.0.1"),
        ("docker0", "172.17.0.1"),
        ("wlan0", "fe80::1"),
        ("wlan0", "2001:db8::5"),
        ("wlan0", "192.168.1.5"),
    ];

    fn shared(local: &str, interfaces: &[(&str, &str)]) -> Vec<String> {
        let interfaces = interfaces.iter().map(|&(name, ip)| (name, ip.parse().unwrap()));
        choose(local.parse().unwrap(), interfaces).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn all_interfaces_become_the_addresses_that_a_friend_could_reach() {
        assert_eq!(shared("[::]:7", &LAPTOP), ["192.168.1.5:7", "[2001:db8::5]:7", "172.17.0.1:7"]);
        assert_eq!(shared("0.0.0.0:7", &LAPTOP), ["192.168.1.5:7", "172.17.0.1:7"]);
    }

    #[test]
    fn one_address_or_no_network_leaves_one_choice() {
        assert_eq!(shared("[::1]:7", &LAPTOP), ["[::1]:7"]);
        assert_eq!(shared("[::]:7", &LAPTOP[..1]), ["127.0.0.1:7"]);
    }
}
