//! A UDP socket for systems that refuse the options which quinn sets, as Wine does.
//!
//! It does without ECN, batching and the discovery of larger packets. On a host with several
//! addresses, the system chooses the one that answers.

use std::io::{self, IoSliceMut};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use quinn::udp::{RecvMeta, Transmit, UdpSocketState};
use quinn::{AsyncUdpSocket, Runtime, TokioRuntime, UdpPoller};
use socket2::SockRef;
use tokio::net::UdpSocket;

/// quinn's own socket where the system allows it, and otherwise a plain one.
pub(super) fn wrap(socket: std::net::UdpSocket) -> io::Result<Arc<dyn AsyncUdpSocket>> {
    let Err(error) = UdpSocketState::new((&socket).into()) else {
        return TokioRuntime.wrap_udp_socket(socket);
    };
    tracing::debug!("using a plain UDP socket, because an option is refused: {error}");
    Ok(Arc::new(PlainSocket::new(socket)?))
}

#[derive(Debug)]
struct PlainSocket(UdpSocket);

impl PlainSocket {
    fn new(socket: std::net::UdpSocket) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        UdpSocket::from_std(socket).map(Self)
    }
}

impl AsyncUdpSocket for PlainSocket {
    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        Box::pin(AlwaysWritable)
    }

    /// What cannot be sent is lost, as it could be on the way.
    fn try_send(&self, transmit: &Transmit) -> io::Result<()> {
        let _ = SockRef::from(&self.0).send_to(transmit.contents, &transmit.destination.into());
        Ok(())
    }

    fn poll_recv(
        &self,
        context: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        meta: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        loop {
            ready!(self.0.poll_recv_ready(context))?;
            // An error is about one packet, such as one that is too long, and would end the endpoint.
            if let Ok((len, addr)) = self.0.try_recv_from(&mut buffers[0]) {
                meta[0] = RecvMeta { addr, len, stride: len, ecn: None, dst_ip: None };
                return Poll::Ready(Ok(1));
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

#[derive(Debug)]
struct AlwaysWritable;

impl UdpPoller for AlwaysWritable {
    fn poll_writable(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn a_packet_arrives_with_its_sender_after_one_that_could_not_be_sent() {
        let open = || PlainSocket::new(std::net::UdpSocket::bind("127.0.0.1:0").unwrap()).unwrap();
        let (sender, receiver) = (open(), open());
        let destination = receiver.local_addr().unwrap();
        for contents in [&vec![0; 70_000][..], b"hello"] {
            let packet =
                Transmit { destination, ecn: None, contents, segment_size: None, src_ip: None };
            sender.try_send(&packet).unwrap();
        }

        let (mut bytes, mut meta) = ([0; 64], [RecvMeta::default()]);
        let arrival = poll_fn(|context| {
            receiver.poll_recv(context, &mut [IoSliceMut::new(&mut bytes)], &mut meta)
        });
        let count = tokio::time::timeout(Duration::from_secs(30), arrival).await.unwrap().unwrap();
        assert_eq!((count, &bytes[..meta[0].len]), (1, &b"hello"[..]));
        assert_eq!((meta[0].addr, meta[0].stride), (sender.local_addr().unwrap(), 5));
    }
}
