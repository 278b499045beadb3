//! Opening TCP sockets the same way on every system, and telling who is at their other end.

use std::io;
use std::net::{IpAddr, SocketAddr, TcpListener};

use socket2::{Domain, Protocol, SockRef, Socket, Type};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};
use tokio::net::TcpStream;
use tokio_rustls::TlsStream;

use crate::Address;
use crate::quic::{resolve, socket};

const ACCEPT_BACKLOG: i32 = 1024;
/// What the system holds can no longer be dropped when it goes stale. This is about a QUIC link's
/// window, since it also bounds what is in flight.
const SEND_BUFFER_BYTES: usize = 64 * 1024;
/// Linux can bound the part that has not left yet by itself.
#[cfg(target_os = "linux")]
const MAX_UNSENT_BYTES: u32 = 4 * 1024;

/// A connection, with or without TLS.
pub(super) type Stream = Box<dyn Bytes>;

pub(super) trait Bytes: AsyncRead + AsyncWrite + Send + Unpin {
    /// The socket underneath, unless something else drives it.
    fn tcp(&self) -> Option<&TcpStream>;
}

impl Bytes for TcpStream {
    fn tcp(&self) -> Option<&TcpStream> {
        Some(self)
    }
}

impl Bytes for TlsStream<Stream> {
    fn tcp(&self) -> Option<&TcpStream> {
        self.get_ref().0.tcp()
    }
}

impl Bytes for DuplexStream {
    fn tcp(&self) -> Option<&TcpStream> {
        None
    }
}

/// A listening socket that does not block. `[::]` takes IPv4 too, or instead.
pub fn listen_tcp(address: &Address) -> io::Result<TcpListener> {
    let mut candidates = resolve::resolve(address)?;
    // Of a name's addresses, IPv4 is the one that every client tries.
    candidates.sort_by_key(SocketAddr::is_ipv6);
    socket::bind_first(&candidates, |local| {
        let socket = Socket::new(Domain::for_address(local), Type::STREAM, Some(Protocol::TCP))?;
        if local.is_ipv6() {
            // Systems differ in their default.
            socket.set_only_v6(!local.ip().is_unspecified())?;
        }
        // A restart must not wait for old connections. On Windows this would share the port instead.
        socket.set_reuse_address(cfg!(unix))?;
        socket.set_nonblocking(true)?;
        socket.bind(&local.into())?;
        socket.listen(ACCEPT_BACKLOG)?;
        Ok(socket.into())
    })
}

/// For a link, not for a download. A system that refuses an option still carries the link.
pub(super) fn keep_little_unsent(stream: &TcpStream) {
    let socket = SockRef::from(stream);
    let _ = socket.set_send_buffer_size(SEND_BUFFER_BYTES);
    #[cfg(target_os = "linux")]
    let _ = socket.set_tcp_notsent_lowat(MAX_UNSENT_BYTES);
}

/// The client that the last `X-Forwarded-For` header names. Its last entry is the proxy's own word;
/// those before it came from the client.
pub fn forwarded_for(header: &[u8]) -> Option<IpAddr> {
    let last = str::from_utf8(header.rsplit(|&byte| byte == b',').next()?).ok()?.trim();
    last.parse().or_else(|_| last.parse().map(|socket: SocketAddr| socket.ip())).ok()
}
