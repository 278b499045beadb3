//! Opening UDP sockets the same way on every system.
//!
//! No socket is ever `connect`ed, and no error on receiving ends an endpoint. This matters on
//! Windows, which reports one peer's "port unreachable" as a connection reset on the socket that all
//! peers share. quinn skips that error, and `ConditionedSocket` passes it to quinn unchanged.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use socket2::{Domain, Protocol, SockRef, Socket, Type};

/// Room for a burst from hundreds of clients, or for a snapshot. The system may grant less.
const SOCKET_BUFFER_BYTES: usize = 4 * 1024 * 1024;

/// Binds the first of `candidates` that this machine has. `[::]` takes IPv4 too, or instead.
pub(super) fn bind_listening(candidates: &[SocketAddr]) -> io::Result<UdpSocket> {
    let socket = bind_first(candidates, bind)?;
    let granted = SockRef::from(&socket).recv_buffer_size().unwrap_or(SOCKET_BUFFER_BYTES);
    if granted < SOCKET_BUFFER_BYTES {
        tracing::info!(
            "the system gives the UDP port a buffer of only {} KiB, so a burst from hundreds of \
             clients may lose packets. On Linux, run `sysctl -w net.core.rmem_max={SOCKET_BUFFER_BYTES} \
             net.core.wmem_max={SOCKET_BUFFER_BYTES}` on the host",
            granted / 1024
        );
    }
    Ok(socket)
}

pub(crate) fn bind_first<S>(
    candidates: &[SocketAddr],
    mut bind: impl FnMut(SocketAddr) -> io::Result<S>,
) -> io::Result<S> {
    let fallback = (candidates.iter().find(|local| local.ip() == Ipv6Addr::UNSPECIFIED))
        .map(|local| SocketAddr::from((Ipv4Addr::UNSPECIFIED, local.port())));
    let mut outcome = Err(ErrorKind::AddrNotAvailable.into());
    for local in candidates.iter().copied().chain(fallback) {
        outcome = bind(local);
        // Going round a port in use would split one address between two relays.
        if !outcome.as_ref().is_err_and(|error| error.kind() != ErrorKind::AddrInUse) {
            break;
        }
    }
    outcome
}

/// Binds a free port from which to reach `remote`. For loopback it stays on loopback, which spares
/// the user a firewall's prompt.
pub(super) fn bind_toward(remote: SocketAddr) -> io::Result<UdpSocket> {
    let ip: IpAddr = match remote.ip() {
        IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(ip) if ip.is_loopback() => Ipv6Addr::LOCALHOST.into(),
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    bind(SocketAddr::new(ip, 0))
}

fn bind(local: SocketAddr) -> io::Result<UdpSocket> {
    let socket = open_for(local)?;
    socket.bind(&local.into())?;
    Ok(socket.into())
}

fn open_for(local: SocketAddr) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(local), Type::DGRAM, Some(Protocol::UDP))?;
    if local.is_ipv6() {
        // Systems differ in their default.
        socket.set_only_v6(!local.ip().is_unspecified())?;
    }
    let _ = socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES);
    let _ = socket.set_send_buffer_size(SOCKET_BUFFER_BYTES);
    Ok(socket)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bind_all_interfaces(ipv6_fails_with: ErrorKind) -> io::Result<SocketAddr> {
        let bind = |local: SocketAddr| match local {
            SocketAddr::V4(_) => Ok(local),
            SocketAddr::V6(_) => Err(ipv6_fails_with.into()),
        };
        bind_first(&["[::]:7".parse().unwrap()], bind)
    }

    #[test]
    fn all_interfaces_falls_back_to_ipv4_where_ipv6_is_missing() {
        assert_eq!(bind_all_interfaces(ErrorKind::Unsupported).unwrap().to_string(), "0.0.0.0:7");
    }

    #[test]
    fn dual_stack_is_set_either_way_and_not_left_to_the_system() {
        for (local, only_v6) in [("[::]:0", false), ("[::1]:0", true)] {
            let Ok(socket) = open_for(local.parse().unwrap()) else {
                return eprintln!("skipped: this machine has no IPv6");
            };
            assert_eq!(socket.only_v6().unwrap(), only_v6, "{local}");
        }
    }

    #[test]
    fn a_port_in_use_is_not_worked_around() {
        let error = bind_all_interfaces(ErrorKind::AddrInUse).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::AddrInUse);
    }
}
