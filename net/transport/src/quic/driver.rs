//! The task that moves a link's traffic between its queues and quinn.
//!
//! Each end writes one stream of frames, with numbers as little-endian `u32`:
//!
//! | Frame | Layout |
//! |---|---|
//! | message | length, bytes |
//! | farewell, always last | `FAREWELL_MARK`, code, length, text |
//!
//! QUIC's own close overtakes messages, can be lost, and has its reason hidden while the handshake
//! is unconfirmed. So the reason goes down the stream, and QUIC's close repeats it for a peer that
//! the stream did not reach in time.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Waker};
use std::time::{Duration, Instant};

use quinn::{Connection, ConnectionError, ReadError, RecvStream, SendStream};
use tokio::time::{sleep, timeout};

use super::batching::CountedLink;
use super::carrier::Carrier;
use super::link::Shared;
use super::rate::RateCap;
use crate::accept::Closable;
use crate::close::Farewell;
use crate::{CloseCode, Closed, MAX_CLOSE_TEXT_BYTES, MAX_DATAGRAM_BYTES};

const FAREWELL_MARK: u32 = u32::MAX;
/// How long a close waits for earlier messages to be acknowledged.
const MAX_LINGER: Duration = Duration::from_secs(2);
/// The last packet is given a round trip to leave, within these bounds: it may be in a delay line.
const MIN_LAST_PACKET_WAIT: Duration = Duration::from_millis(5);
const MAX_LAST_PACKET_WAIT: Duration = Duration::from_millis(500);
/// With this much unread the stream is left alone, and flow control holds the sender back.
const MAX_UNREAD_MESSAGE_BYTES: usize = 256 * 1024;
const WRITE_CHUNK_BYTES: usize = 16 * 1024;

/// Runs until the link has finished.
pub(super) async fn drive(shared: Arc<Shared>, carrier: Carrier, _counted: CountedLink) {
    let (connection, prefix) = (&carrier.connection, carrier.datagram_prefix());
    // A task of its own, so that a datagram does not cost a poll of everything below.
    let datagrams = tokio::spawn({
        let (shared, connection) = (shared.clone(), connection.clone());
        async move { read_datagrams(&shared, &connection, prefix).await }
    });
    // They outlive the close, as dropping one would tell the peer of a fault ahead of the reason.
    let (mut incoming, mut outgoing) = (None, None);
    tokio::select! {
        biased;
        closed = read_messages(&shared, &carrier, &mut incoming) => {
            // Datagrams that arrived before the close are still delivered.
            let _ = pin!(read_datagrams(&shared, connection, prefix)).poll(&mut Context::from_waker(Waker::noop()));
            shared.inbox.close(closed);
        }
        Some(()) = write_messages(&shared, &carrier, &mut outgoing) => {}
        () = linger(&shared) => {}
    }
    let farewell = shared.farewell.get().map_or_else(Farewell::dropped, |(said, _)| said.clone());
    carrier.close(&farewell, outgoing.as_mut()).await;
    let _ = datagrams.await;
    sleep(connection.rtt().clamp(MIN_LAST_PACKET_WAIT, MAX_LAST_PACKET_WAIT)).await;
    shared.finish();
}

async fn linger(shared: &Shared) {
    shared.closing.notified().await;
    if shared.farewell.get().is_some_and(|(farewell, _)| farewell.code != CloseCode::NOT_READING) {
        sleep(MAX_LINGER).await;
    }
}

/// Ends with the connection. It is for `read_messages` to say why.
async fn read_datagrams(shared: &Shared, connection: &Connection, prefix: &[u8]) {
    while let Ok(datagram) = connection.read_datagram().await {
        if let Some(datagram) = datagram.strip_prefix(prefix)
            && datagram.len() <= MAX_DATAGRAM_BYTES
        {
            shared.inbox.push_datagram(datagram.to_vec());
        }
    }
}

enum ReadEnd {
    Farewell(Farewell),
    Lost(ConnectionError),
    /// The stream ended with no farewell.
    Broken,
    /// The peer broke a rule, and is told which.
    Fault(Farewell),
}

fn malformed(what: &str) -> Farewell {
    Farewell::new(CloseCode::MALFORMED, what)
}

async fn read_messages(
    shared: &Shared,
    carrier: &Carrier,
    slot: &mut Option<RecvStream>,
) -> Closed {
    let connection = &carrier.connection;
    let stream = match carrier.accept_stream().await {
        Ok(stream) => slot.insert(stream),
        Err(error) => return carrier.closed_by(error),
    };
    let fault = loop {
        while shared.inbox.message_bytes() >= MAX_UNREAD_MESSAGE_BYTES
            && shared.inbox.check_open().is_ok()
        {
            tokio::select! {
                () = shared.inbox_shrank.notified() => {}
                // What quinn still holds is at most its receive window, and is due to the user.
                _ = connection.closed() => break,
            }
        }
        match read_frame(stream, shared.limits.incoming_message_bytes).await {
            Ok(message) => shared.inbox.push_message(message),
            Err(ReadEnd::Farewell(farewell)) => return farewell.heard(),
            Err(ReadEnd::Lost(error)) => return carrier.closed_by(error),
            Err(ReadEnd::Broken) => match carrier.end_behind_broken_stream().await {
                Some(error) => return carrier.closed_by(error),
                None => break malformed("the message stream was cut short"),
            },
            Err(ReadEnd::Fault(farewell)) => break farewell,
        }
        // Reading what quinn has buffered never yields, and other links share this thread.
        tokio::task::consume_budget().await;
    };
    shared.close(fault);
    carrier.closed_by(connection.closed().await)
}

async fn read_frame(stream: &mut RecvStream, limit: usize) -> Result<Vec<u8>, ReadEnd> {
    let head = read_u32(stream).await?;
    if head == FAREWELL_MARK {
        let code = CloseCode(read_u32(stream).await?);
        let length = read_u32(stream).await? as usize;
        if length > MAX_CLOSE_TEXT_BYTES {
            return Err(ReadEnd::Fault(malformed("the text of a close is too long")));
        }
        let text = read_bytes(stream, length).await?;
        return Err(ReadEnd::Farewell(Farewell::new(code, &String::from_utf8_lossy(&text))));
    }
    let length = head as usize;
    if length > limit {
        return Err(ReadEnd::Fault(Farewell::message_too_large(length, limit)));
    }
    read_bytes(stream, length).await
}

async fn read_u32(stream: &mut RecvStream) -> Result<u32, ReadEnd> {
    let bytes = read_bytes(stream, size_of::<u32>()).await?;
    Ok(u32::from_le_bytes(bytes.try_into().expect("as many bytes as were asked for")))
}

/// Allocates as bytes arrive, so that a claimed length costs nothing.
async fn read_bytes(stream: &mut RecvStream, length: usize) -> Result<Vec<u8>, ReadEnd> {
    let mut bytes = Vec::new();
    while bytes.len() < length {
        match stream.read_chunk(length - bytes.len(), true).await {
            Ok(Some(chunk)) => bytes.extend_from_slice(&chunk.bytes),
            Err(ReadError::ConnectionLost(error)) => return Err(ReadEnd::Lost(error)),
            Ok(None) | Err(_) => return Err(ReadEnd::Broken),
        }
    }
    Ok(bytes)
}

/// Gives `Some` once the farewell is safe with the peer, and `None` if it is for the peer to end the
/// connection, or that is ending.
async fn write_messages(
    shared: &Shared,
    carrier: &Carrier,
    slot: &mut Option<SendStream>,
) -> Option<()> {
    let mut writer = Writer {
        stream: slot.insert(carrier.open_stream().await?),
        rate: RateCap::new(shared.limits.message_bytes_per_second, Instant::now()),
        stall_timeout: 2 * shared.limits.idle_timeout,
    };
    let Err(fault) = writer.write_until_closed(shared).await else {
        // A browser discards what its page has not read when a session closes.
        return (!carrier.is_web()).then_some(());
    };
    if carrier.end_behind_broken_stream().await.is_none() {
        shared.close(fault);
    }
    None
}

struct Writer<'a> {
    stream: &'a mut SendStream,
    rate: RateCap,
    stall_timeout: Duration,
}

impl Writer<'_> {
    async fn write_until_closed(&mut self, shared: &Shared) -> Result<(), Farewell> {
        let farewell = loop {
            // Read before the queue, so that no message sent ahead of the close is left behind.
            let farewell = shared.farewell.get();
            match (shared.next_message(), farewell) {
                (Some(message), _) => {
                    self.write_with_length(&message).await?;
                    shared.written(&message);
                }
                (None, Some((farewell, _))) => break farewell,
                (None, None) => shared.more_to_write.notified().await,
            }
        };
        self.write(&FAREWELL_MARK.to_le_bytes()).await?;
        self.write(&farewell.code.0.to_le_bytes()).await?;
        self.write_with_length(farewell.text.as_bytes()).await?;
        if self.stream.finish().is_ok() {
            let _ = self.stream.stopped().await;
        }
        Ok(())
    }

    async fn write_with_length(&mut self, bytes: &[u8]) -> Result<(), Farewell> {
        let length = u32::try_from(bytes.len()).expect("`Limits` caps a message at 1 GiB");
        self.write(&length.to_le_bytes()).await?;
        self.write(bytes).await
    }

    async fn write(&mut self, bytes: &[u8]) -> Result<(), Farewell> {
        for chunk in bytes.chunks(WRITE_CHUNK_BYTES) {
            let wait = self.rate.wait(Instant::now());
            if !wait.is_zero() {
                sleep(wait).await;
            }
            let written = timeout(self.stall_timeout, self.stream.write_all(chunk)).await;
            if !matches!(written, Ok(Ok(()))) {
                return Err(Farewell::not_reading());
            }
            self.rate.spend(chunk.len(), Instant::now());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quic::tls::{self, KeyVerifier};
    use crate::quic::{QuicListener, RelayKey};
    use crate::{Limits, Listener};

    /// Writes `bytes` as a client's whole stream, and gives the close that the relay answers with.
    async fn answer_to(bytes: &[u8]) -> Closed {
        let loopback: std::net::SocketAddr = "127.0.0.1:0".parse().unwrap();
        let key = RelayKey::ephemeral();
        let mut listener = QuicListener::bind(&loopback.into(), &key, Limits::relay()).unwrap();
        let config = quinn::ClientConfig::new(tls::client(KeyVerifier::new(None, Arc::default())));
        let endpoint = quinn::Endpoint::client(loopback).unwrap();
        let connecting = endpoint.connect_with(config, listener.local_address(), tls::SERVER_NAME);
        let connection = connecting.unwrap().await.unwrap();
        let mut stream = connection.open_uni().await.unwrap();
        stream.write_all(bytes).await.unwrap();
        stream.finish().unwrap();
        let error = timeout(Duration::from_secs(20), connection.closed()).await.unwrap();
        let answer = Carrier::quic(connection).closed_by(error);
        assert_eq!(listener.accept().unwrap().receive().unwrap_err().code(), answer.code());
        answer
    }

    #[tokio::test]
    async fn a_badly_framed_stream_is_closed_with_the_reason() {
        for (bytes, code) in [
            (&[1, 0][..], CloseCode::MALFORMED),
            (&[9, 0, 0, 0, 1, 2], CloseCode::MALFORMED),
            (&[0xFF; 12], CloseCode::MALFORMED),
            (&[0xFE, 0xFF, 0xFF, 0xFF], CloseCode::MESSAGE_TOO_LARGE),
        ] {
            assert_eq!(answer_to(bytes).await.code(), Some(code), "{bytes:?}");
        }
    }
}
