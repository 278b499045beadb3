//! The task that moves a link's traffic between its queues and its socket.

use std::future::pending;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use tokio::task::consume_budget;
use tokio::time::{sleep, sleep_until, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::frame::{Frame, MAX_PART_BYTES};
use super::link::Shared;
use super::tcp::Stream;
use crate::accept::Closable;
use crate::close::Farewell;
use crate::quic::batching::CountedLink;
use crate::quic::rate::RateCap;
use crate::{CloseCode, Closed, lock};

pub(super) type Socket = WebSocketStream<Stream>;

/// How long a close waits for earlier messages to leave.
const MAX_LINGER: Duration = Duration::from_secs(2);
/// How long the last frames then have to get through.
const MAX_LAST_FRAME_WAIT: Duration = Duration::from_millis(500);
const MAX_PING_INTERVAL: Duration = Duration::from_secs(1);
/// With this much unread the socket is left alone, and TCP holds the sender back.
const MAX_UNREAD_MESSAGE_BYTES: usize = 512 * 1024;

/// Runs until the link has finished.
pub(super) async fn drive(shared: Arc<Shared>, socket: Socket, _counted: CountedLink) {
    let (sink, stream) = socket.split();
    let origin = Instant::now();
    let mut reader = Reader { shared: &shared, stream, origin, message: Vec::new() };
    let mut writer = Writer {
        shared: &shared,
        sink,
        origin,
        rate: RateCap::new(shared.limits.message_bytes_per_second, origin),
        message: None,
        next_ping: origin,
        was_quiet: false,
    };
    let overdue = async {
        shared.closing.notified().await;
        sleep(MAX_LINGER + MAX_LAST_FRAME_WAIT).await;
    };
    // Closing a socket with something unread resets it, which can cost the peer the farewell. So
    // it is the reader that ends a link, when the peer has hung up.
    let written = async {
        let _ = writer.write_until_closed().await;
        pending().await
    };
    tokio::select! {
        biased;
        closed = reader.read_until_closed() => drop(shared.inbox.close(closed)),
        () = written => {}
        () = overdue => {}
    }
    if shared.farewell.get().is_none() {
        let _ = timeout(MAX_LAST_FRAME_WAIT / 2, writer.sink.close()).await;
    }
    drop((reader, writer));
    shared.finish();
}

struct Reader<'a> {
    shared: &'a Shared,
    stream: SplitStream<Socket>,
    origin: Instant,
    /// The parts so far.
    message: Vec<u8>,
}

impl Reader<'_> {
    async fn read_until_closed(&mut self) -> Closed {
        let Shared { inbox, limits, inbox_shrank, .. } = self.shared;
        // One timer that is moved only when it fires, since moving it for each frame is costly.
        let mut idle = pin!(sleep(limits.idle_timeout));
        let mut heard = Instant::now();
        loop {
            while inbox.message_bytes() >= MAX_UNREAD_MESSAGE_BYTES && inbox.check_open().is_ok() {
                inbox_shrank.notified().await;
                heard = Instant::now();
            }
            let next = tokio::select! {
                biased;
                next = self.stream.next() => next,
                () = &mut idle => {
                    if heard.elapsed() >= limits.idle_timeout {
                        return Closed::TimedOut;
                    }
                    idle.as_mut().reset((heard + limits.idle_timeout).into());
                    continue;
                }
            };
            heard = Instant::now();
            match next {
                Some(Ok(Message::Binary(frame))) => match self.take(&frame) {
                    Ok(None) => {}
                    Ok(Some(closed)) => return closed,
                    Err(fault) => self.shared.close(fault),
                },
                Some(Ok(Message::Pong(sent))) => self.time_round_trip(&sent),
                Some(Ok(Message::Text(_))) => self.shared.close(malformed("a frame is text")),
                // As from a tab that is closed or reloaded.
                Some(Ok(Message::Close(_))) | None => return Farewell::dropped().heard(),
                Some(Ok(Message::Ping(_) | Message::Frame(_))) => {}
                Some(Err(error)) => return self.break_off(error).await,
            }
            // Reading what is buffered never yields, and other links share this thread.
            consume_budget().await;
        }
    }

    fn take(&mut self, frame: &[u8]) -> Result<Option<Closed>, Farewell> {
        let Shared { inbox, limits, wire, .. } = self.shared;
        let mut stats = lock(&wire.stats);
        stats.received_packets += 1;
        stats.received_bytes += frame.len() as u64;
        drop(stats);
        match Frame::parse(frame).map_err(malformed)? {
            Frame::Datagram(bytes) => inbox.push_datagram(bytes.to_vec()),
            Frame::Part { bytes, is_last } => {
                let (size, limit) =
                    (self.message.len() + bytes.len(), limits.incoming_message_bytes);
                if size > limit {
                    return Err(match is_last {
                        true => Farewell::message_too_large(size, limit),
                        false => Farewell::new(
                            CloseCode::MESSAGE_TOO_LARGE,
                            &format!("a message is over the limit of {limit} bytes"),
                        ),
                    });
                }
                self.message.extend_from_slice(bytes);
                if is_last {
                    inbox.push_message(std::mem::take(&mut self.message));
                }
            }
            Frame::Farewell(farewell) => return Ok(Some(farewell.heard())),
            Frame::Opening(_) => return Err(malformed("an opening is out of place")),
            Frame::KeepAlive => {}
        }
        Ok(None)
    }

    /// A ping holds the time at which it was sent.
    fn time_round_trip(&self, sent: &[u8]) {
        let sent = sent.try_into().map(u64::from_le_bytes).map(Duration::from_micros);
        if let Some(sample) = sent.ok().and_then(|sent| self.origin.elapsed().checked_sub(sent)) {
            let rtt = &mut lock(&self.shared.wire.stats).rtt;
            *rtt = if rtt.is_zero() { sample } else { (*rtt * 3 + sample) / 4 };
        }
    }

    /// Nothing more can be read. A peer that broke a rule is still told which.
    async fn break_off(&self, error: Error) -> Closed {
        let fault = match error {
            Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) | Error::Io(_) => {
                return Closed::Failed("the TCP connection was cut".to_owned());
            }
            Error::Capacity(_) => malformed("a frame is too long"),
            error => malformed(&error.to_string()),
        };
        self.shared.close(fault.clone());
        sleep(MAX_LAST_FRAME_WAIT).await;
        fault.said()
    }
}

fn malformed(what: &str) -> Farewell {
    Farewell::new(CloseCode::MALFORMED, what)
}

struct Writer<'a> {
    shared: &'a Shared,
    sink: SplitSink<Socket, Message>,
    origin: Instant,
    rate: RateCap,
    /// The message being written, and how much of it has been.
    message: Option<(Vec<u8>, usize)>,
    next_ping: Instant,
    /// Whether no frame has been sent since the last ping.
    was_quiet: bool,
}

impl Writer<'_> {
    /// Each round takes more only once the system has taken the last, so that what waits for a
    /// slow peer waits in the outbox, where stale datagrams are dropped.
    async fn write_until_closed(&mut self) -> Result<(), Error> {
        let shared = self.shared;
        let mut timer = pin!(sleep_until(self.next_ping.into()));
        loop {
            // Read before the queue, so that no message sent ahead of the close is left behind.
            let farewell = shared.farewell.get();
            if self.message.is_none() {
                self.message = shared.next_message().map(|message| (message, 0));
            }
            for datagram in shared.wire.take_datagrams() {
                self.feed(Frame::Datagram(&datagram).to_message()).await?;
            }
            let now = Instant::now();
            let mut due = self.ping_if_due(now).await?;
            if let Some((farewell, since)) = farewell {
                let give_up = *since + MAX_LINGER;
                let is_hopeless = now >= give_up || farewell.code == CloseCode::NOT_READING;
                if self.message.is_none() || is_hopeless {
                    self.feed(Frame::Farewell(farewell.clone()).to_message()).await?;
                    return self.sink.close().await;
                }
                due = due.min(give_up);
            }
            if self.message.is_some() {
                let wait = self.rate.wait(now);
                if wait.is_zero() {
                    self.feed_part(now).await?;
                    self.flush().await?;
                    consume_budget().await;
                    continue;
                }
                due = due.min(now + wait);
            }
            self.flush().await?;
            if timer.deadline() != due.into() {
                timer.as_mut().reset(due.into());
            }
            tokio::select! {
                biased;
                () = shared.more_to_write.notified() => {}
                () = &mut timer => {}
            }
        }
    }

    /// Returns when the next is due. A browser answers pings even for a tab that it has throttled.
    async fn ping_if_due(&mut self, now: Instant) -> Result<Instant, Error> {
        if now >= self.next_ping {
            self.next_ping = now + MAX_PING_INTERVAL.min(self.shared.limits.idle_timeout / 4);
            let sent = ((now - self.origin).as_micros() as u64).to_le_bytes();
            self.sink.feed(Message::Ping(sent.to_vec().into())).await?;
            if self.was_quiet {
                self.feed(Frame::KeepAlive.to_message()).await?;
            }
            self.was_quiet = true;
        }
        Ok(self.next_ping)
    }

    async fn feed_part(&mut self, now: Instant) -> Result<(), Error> {
        let Some((message, start)) = self.message.take() else { return Ok(()) };
        let end = message.len().min(start + MAX_PART_BYTES);
        let (bytes, is_last) = (&message[start..end], end == message.len());
        let part = Frame::Part { bytes, is_last }.to_message();
        self.rate.spend(part.len(), now);
        match is_last {
            true => self.shared.written(&message),
            false => self.message = Some((message, end)),
        }
        self.feed(part).await
    }

    async fn feed(&mut self, frame: Message) -> Result<(), Error> {
        {
            let mut stats = lock(&self.shared.wire.stats);
            stats.sent_packets += 1;
            stats.sent_bytes += frame.len() as u64;
        }
        self.was_quiet = false;
        self.sink.feed(frame).await
    }

    async fn flush(&mut self) -> Result<(), Error> {
        let Ok(flushed) = timeout(2 * self.shared.limits.idle_timeout, self.sink.flush()).await
        else {
            self.shared.close(Farewell::not_reading());
            return Ok(());
        };
        flushed
    }
}
