//! A UDP socket whose packets pass through delay lines.

use std::io::{self, IoSliceMut};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Instant;

use quinn::udp::{RecvMeta, Transmit};
use quinn::{AsyncUdpSocket, UdpPoller};
use tokio::sync::mpsc;
use tokio::time::{Sleep, sleep_until};

use super::conditions::{DelayLine, MAX_DELAYED_PACKETS};
use crate::lock;

/// Keeps a flood from holding the thread that all clients share.
const MAX_READS_PER_POLL: usize = 64;

#[derive(Debug)]
pub(super) struct Packet {
    remote: SocketAddr,
    payload: Vec<u8>,
}

#[derive(Debug)]
pub(super) struct ConditionedSocket {
    socket: Arc<dyn AsyncUdpSocket>,
    outbound: mpsc::Sender<Packet>,
    inbound: Mutex<Inbound>,
}

#[derive(Debug)]
struct Inbound {
    line: DelayLine<Packet>,
    timer: Pin<Box<Sleep>>,
}

impl ConditionedSocket {
    /// Must be called on the runtime.
    pub(super) fn new(socket: Arc<dyn AsyncUdpSocket>, [up, down]: [DelayLine<Packet>; 2]) -> Self {
        let (outbound, packets) = mpsc::channel(MAX_DELAYED_PACKETS);
        tokio::spawn(send_when_due(socket.clone(), packets, up));
        let timer = Box::pin(sleep_until(Instant::now().into()));
        Self { socket, outbound, inbound: Mutex::new(Inbound { line: down, timer }) }
    }

    /// Moves what has really arrived into the line, with quinn's buffers as scratch space.
    fn fill(
        &self,
        line: &mut DelayLine<Packet>,
        cx: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        metas: &mut [RecvMeta],
    ) -> io::Result<()> {
        for _ in 0..MAX_READS_PER_POLL {
            let Poll::Ready(count) = self.socket.poll_recv(cx, buffers, metas)? else {
                return Ok(());
            };
            let now = Instant::now();
            for (buffer, meta) in buffers.iter().zip(&*metas).take(count) {
                // The system may have joined several packets, and each has its own fate.
                for payload in buffer[..meta.len].chunks(meta.stride.max(1)) {
                    line.push(now, Packet { remote: meta.addr, payload: payload.to_vec() });
                }
            }
        }
        cx.waker().wake_by_ref();
        Ok(())
    }
}

impl AsyncUdpSocket for ConditionedSocket {
    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        self.socket.clone().create_io_poller()
    }

    /// `max_transmit_segments` stays at 1, so each transmit is one packet.
    fn try_send(&self, transmit: &Transmit) -> io::Result<()> {
        let packet = Packet { remote: transmit.destination, payload: transmit.contents.to_vec() };
        // A full queue loses the packet.
        let _ = self.outbound.try_send(packet);
        Ok(())
    }

    fn poll_recv(
        &self,
        cx: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        metas: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        let Inbound { line, timer } = &mut *lock(&self.inbound);
        self.fill(line, cx, buffers, metas)?;
        if let Some(Packet { remote, payload }) = line.pop_due(Instant::now()) {
            let len = payload.len();
            buffers[0][..len].copy_from_slice(&payload);
            metas[0] = RecvMeta { addr: remote, len, stride: len, ..RecvMeta::default() };
            return Poll::Ready(Ok(1));
        }
        if let Some(due) = line.next_due() {
            timer.as_mut().reset(due.into());
            if timer.as_mut().poll(cx).is_ready() {
                cx.waker().wake_by_ref();
            }
        }
        Poll::Pending
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    fn max_receive_segments(&self) -> usize {
        self.socket.max_receive_segments()
    }

    fn may_fragment(&self) -> bool {
        self.socket.may_fragment()
    }
}

/// Runs until the socket is dropped and the line is empty.
async fn send_when_due(
    socket: Arc<dyn AsyncUdpSocket>,
    mut packets: mpsc::Receiver<Packet>,
    mut line: DelayLine<Packet>,
) {
    loop {
        while let Some(Packet { remote, payload }) = line.pop_due(Instant::now()) {
            // A packet that the system will not take is lost, which QUIC copes with.
            let _ = socket.try_send(&Transmit {
                destination: remote,
                ecn: None,
                contents: &payload,
                segment_size: None,
                src_ip: None,
            });
        }
        let due = line.next_due();
        tokio::select! {
            Some(packet) = packets.recv() => line.push(Instant::now(), packet),
            () = sleep_until(due.unwrap_or_else(Instant::now).into()), if due.is_some() => {}
            else => return,
        }
    }
}
