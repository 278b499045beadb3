//! Plain UDP between peers that know one another's addresses.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::time::Duration;

use socket2::{Domain, Protocol, Socket, Type};

use super::{MAX_PACKET_BYTES, Network, NetworkError, PeerId};

/// How many strays and errors one call skips, so that a flood cannot hold the caller.
const MAX_SKIPPED_PACKETS: usize = 1024;

/// One UDP socket, and the addresses of all the other peers. Nothing is encrypted.
pub struct UdpNetwork {
    socket: UdpSocket,
    address: SocketAddr,
    peers: Vec<SocketAddr>,
    buffer: Vec<u8>,
    strays: u64,
}

impl UdpNetwork {
    /// Listens at `address`. `[::]:PORT` takes both IPv6 and IPv4, on every system.
    pub fn bind(address: SocketAddr) -> Result<Self, NetworkError> {
        let open = || -> io::Result<Self> {
            let socket =
                Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
            if address.is_ipv6() {
                // Systems differ in their default.
                socket.set_only_v6(false)?;
            }
            // macOS sends no datagram that is larger than this buffer, which starts at 9 KiB.
            if socket.send_buffer_size()? < 2 * MAX_PACKET_BYTES {
                socket.set_send_buffer_size(2 * MAX_PACKET_BYTES)?;
            }
            socket.set_nonblocking(true)?;
            socket.bind(&address.into())?;
            let socket = UdpSocket::from(socket);
            // One byte more, so that a packet that is too long does not pass for a whole one.
            let buffer = vec![0; MAX_PACKET_BYTES + 1];
            Ok(Self { address: socket.local_addr()?, socket, peers: Vec::new(), buffer, strays: 0 })
        };
        open().map_err(|cause| NetworkError::new(format!("cannot listen at {address}: {cause}")))
    }

    /// Where it listens, with the port that the system chose if 0 was asked for.
    pub fn local_address(&self) -> SocketAddr {
        self.address
    }

    /// Adds another peer. Packets from all other addresses are dropped.
    pub fn add_peer(&mut self, address: SocketAddr) -> Result<PeerId, NetworkError> {
        let address = canonical(address);
        let reaches_both = self.address.is_ipv6() && self.address.ip().is_unspecified();
        if !reaches_both && address.is_ipv6() != canonical(self.address).is_ipv6() {
            return Err(NetworkError::new(format!(
                "{address} cannot be reached from {}; listen at [::] for both IPv4 and IPv6",
                self.address
            )));
        }
        if self.find(address).is_none() {
            self.peers.push(address);
        }
        Ok(self.find(address).expect("it was just added"))
    }

    fn find(&self, address: SocketAddr) -> Option<PeerId> {
        let is_it = |peer: &SocketAddr| (peer.ip(), peer.port()) == (address.ip(), address.port());
        self.peers.iter().position(is_it).map(|place| PeerId(place as u64))
    }
}

fn canonical(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

impl Network for UdpNetwork {
    fn poll(&mut self, _: Duration) -> Result<(), NetworkError> {
        Ok(())
    }

    fn peers(&self) -> Vec<PeerId> {
        (0..self.peers.len() as u64).map(PeerId).collect()
    }

    fn send(&mut self, to: PeerId, packet: &[u8]) {
        let Some(mut address) = self.peers.get(to.0 as usize).copied() else { return };
        if let (IpAddr::V4(ip), true) = (address.ip(), self.address.is_ipv6()) {
            address.set_ip(ip.to_ipv6_mapped().into());
        }
        // A route may come back, and the time-outs tell if it does not.
        if let Err(cause) = self.socket.send_to(packet, address) {
            tracing::debug!("a packet for {address} was not sent: {cause}");
        }
    }

    fn receive(&mut self) -> Option<(PeerId, Vec<u8>)> {
        for _ in 0..MAX_SKIPPED_PACKETS {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((length, from)) => match self.find(canonical(from)) {
                    Some(peer) => return Some((peer, self.buffer[..length].to_vec())),
                    None => self.strays += 1,
                },
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => break,
                // Windows reports here that a packet was too long, or that an earlier one bounced.
                Err(_) => {}
            }
        }
        None
    }

    fn describe(&self, peer: PeerId) -> String {
        self.peers.get(peer.0 as usize).map_or_else(|| peer.to_string(), SocketAddr::to_string)
    }

    fn strays(&self) -> u64 {
        self.strays
    }
}

impl fmt::Debug for UdpNetwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UdpNetwork")
            .field("address", &self.address)
            .field("peers", &self.peers)
            .finish_non_exhaustive()
    }
}
