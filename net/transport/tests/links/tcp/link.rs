//! One end of a link. A frame is a byte for its kind, a little-endian `u32` length, and the bytes.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::task::Waker;
use std::thread;
use std::time::{Duration, Instant};

use retick_transport::backend::{Closable, Farewell, Inbox, check_datagram, queued_bytes};
use retick_transport::{
    CloseCode, Closed, Fingerprint, Limits, Link, LinkStats, MAX_DATAGRAM_BYTES, PeerAddress,
    Received, SendError,
};

const DATAGRAM: u8 = 0;
const MESSAGE: u8 = 1;
const FAREWELL: u8 = 2;

const MAX_UNSENT_DATAGRAM_BYTES: usize = 4 * 1024;
const MAX_UNREAD_MESSAGE_BYTES: usize = 512 * 1024;
const MAX_LINGER: Duration = Duration::from_secs(2);
const FULL_INBOX_PAUSE: Duration = Duration::from_millis(5);

#[derive(Debug)]
struct Shared {
    stream: TcpStream,
    limits: Limits,
    inbox: Inbox,
    frames: mpsc::Sender<(u8, Vec<u8>)>,
    /// By kind. These bound `frames`.
    unsent_bytes: [AtomicUsize; 3],
    stats: Mutex<LinkStats>,
    is_finished: AtomicBool,
}

impl Shared {
    fn unsent(&self, kind: u8) -> &AtomicUsize {
        &self.unsent_bytes[usize::from(kind)]
    }

    fn queue(&self, kind: u8, bytes: Vec<u8>) {
        self.unsent(kind).fetch_add(queued_bytes(&bytes), SeqCst);
        let mut stats = self.stats.lock().unwrap();
        stats.sent_packets += 1;
        stats.sent_bytes += bytes.len() as u64;
        // If the writer has gone, the reader says why.
        let _ = self.frames.send((kind, bytes));
    }

    fn write(&self, frames: mpsc::Receiver<(u8, Vec<u8>)>) -> io::Result<()> {
        for (kind, bytes) in frames {
            let length = (bytes.len() as u32).to_le_bytes();
            (&self.stream).write_all(&[&[kind][..], &length, &bytes].concat())?;
            self.unsent(kind).fetch_sub(queued_bytes(&bytes), SeqCst);
            if kind == FAREWELL {
                break;
            }
        }
        Ok(())
    }

    /// Gives the peer's farewell.
    fn read(&self) -> io::Result<Farewell> {
        let mut stream = &self.stream;
        loop {
            // Leaving the socket alone holds the sender back.
            while self.inbox.message_bytes() > MAX_UNREAD_MESSAGE_BYTES
                && self.inbox.check_open().is_ok()
            {
                thread::sleep(FULL_INBOX_PAUSE);
            }
            let mut head = [0; 5];
            stream.read_exact(&mut head)?;
            let [kind, length @ ..] = head;
            let length = u32::from_le_bytes(length) as usize;
            let limit = match kind {
                MESSAGE => self.limits.incoming_message_bytes(),
                _ => MAX_DATAGRAM_BYTES,
            };
            if length > limit {
                self.close(Farewell::message_too_large(length, limit));
                io::copy(&mut stream.take(length as u64), &mut io::sink())?;
                continue;
            }
            let mut bytes = vec![0; length];
            stream.read_exact(&mut bytes)?;
            self.count_received(length);
            match (kind, bytes.split_first_chunk()) {
                (DATAGRAM, _) => self.inbox.push_datagram(bytes),
                (MESSAGE, _) => self.inbox.push_message(bytes),
                (FAREWELL, Some((code, text))) => {
                    let code = CloseCode(u32::from_le_bytes(*code));
                    return Ok(Farewell::new(code, &String::from_utf8_lossy(text)));
                }
                _ => self.close(Farewell::new(CloseCode::MALFORMED, "that is no frame")),
            }
        }
    }

    fn count_received(&self, bytes: usize) {
        let mut stats = self.stats.lock().unwrap();
        stats.received_packets += 1;
        stats.received_bytes += bytes as u64;
    }
}

impl Closable for Shared {
    fn close(&self, farewell: Farewell) {
        if !self.inbox.close(farewell.said()) {
            return;
        }
        self.queue(
            FAREWELL,
            [&farewell.code().0.to_le_bytes(), farewell.text().as_bytes()].concat(),
        );
        // The peer hangs up once it has read that. If it does not, this end does.
        if let Ok(stream) = self.stream.try_clone() {
            thread::spawn(move || {
                thread::sleep(MAX_LINGER);
                stream.shutdown(Shutdown::Both)
            });
        }
    }
}

/// Moves a link's bytes.
pub(super) struct Pump(Arc<Shared>, mpsc::Receiver<(u8, Vec<u8>)>);

impl Pump {
    /// Blocks until the link has finished.
    pub(super) fn run(self) {
        let Self(shared, frames) = self;
        thread::scope(|scope| {
            scope.spawn(|| shared.write(frames));
            shared.inbox.close(match shared.read() {
                Ok(farewell) => farewell.heard(),
                Err(error) => Closed::Failed(error.to_string()),
            });
            // The writer's next frame fails, and ends it.
            let _ = shared.stream.shutdown(Shutdown::Both);
            shared.queue(FAREWELL, Vec::new());
        });
        shared.is_finished.store(true, SeqCst);
        shared.inbox.wake();
    }
}

#[derive(Debug)]
pub(super) struct TcpLink {
    shared: Arc<Shared>,
    peer: PeerAddress,
    fingerprint: Fingerprint,
}

impl TcpLink {
    pub(super) fn new(
        stream: TcpStream,
        fingerprint: Fingerprint,
        limits: Limits,
    ) -> io::Result<(Self, Pump)> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        let (peer, (frames, to_write)) = (stream.peer_addr()?.into(), mpsc::channel());
        let (inbox, unsent_bytes, stats, is_finished) = Default::default();
        let shared =
            Arc::new(Shared { stream, limits, inbox, frames, unsent_bytes, stats, is_finished });
        Ok((Self { shared: shared.clone(), peer, fingerprint }, Pump(shared, to_write)))
    }

    pub(super) fn closable(&self) -> Weak<dyn Closable> {
        Arc::<Shared>::downgrade(&self.shared)
    }
}

impl Link for TcpLink {
    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError> {
        check_datagram(datagram)?;
        self.shared.inbox.check_open()?;
        if self.shared.unsent(DATAGRAM).load(SeqCst) < MAX_UNSENT_DATAGRAM_BYTES {
            self.shared.queue(DATAGRAM, datagram.to_vec());
        }
        Ok(())
    }

    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError> {
        let shared = &self.shared;
        shared.limits.check_outgoing_message(&message)?;
        if !shared.limits.allows_backlog(shared.unsent(MESSAGE).load(SeqCst)) {
            shared.close(Farewell::not_reading());
        }
        shared.inbox.check_open()?;
        shared.queue(MESSAGE, message);
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<Received>, Closed> {
        self.shared.inbox.receive()
    }

    fn receive_timed(&mut self) -> Result<Option<(Received, Instant)>, Closed> {
        self.shared.inbox.receive_timed()
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.shared.close(Farewell::new(code, text));
        self.shared.inbox.discard_unread();
    }

    fn is_finished(&self) -> bool {
        self.shared.is_finished.load(SeqCst)
    }

    fn set_waker(&mut self, waker: Waker) {
        self.shared.inbox.set_waker(waker);
    }

    fn set_wake_on_datagrams(&mut self, wake: bool) {
        self.shared.inbox.set_wake_on_datagrams(wake);
    }

    fn peer_address(&self) -> PeerAddress {
        self.peer
    }

    fn relay_fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    fn stats(&self) -> LinkStats {
        let mut stats = *self.shared.stats.lock().unwrap();
        stats.backlog_bytes = self.shared.unsent(MESSAGE).load(SeqCst);
        stats
    }
}

impl Drop for TcpLink {
    fn drop(&mut self) {
        self.shared.close(Farewell::dropped());
    }
}
