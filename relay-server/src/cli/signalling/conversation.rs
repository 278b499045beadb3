//! One peer's WebSocket, from its id to its goodbye.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use humantime::format_duration;
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::TokioIo;
use matchbox_protocol::JsonPeerRequest;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::limits::{BURST_SECONDS, MAX_BACKLOG_BYTES, SignalLimits, WRITE_TIMEOUT};
use super::rooms::Member;
use crate::service::Throttle;

const READ_BUFFER_BYTES: usize = 4 << 10;
/// How long a peer has to read why it is disconnected.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

type Socket = WebSocketStream<TokioIo<Upgraded>>;

#[derive(Clone, Copy)]
enum Ending {
    Left,
    Lost,
    TooLong,
    TooFast,
    Malformed,
    Idle,
    SlowReader,
    ShuttingDown,
}

pub(super) async fn hold(mut member: Member, upgrade: OnUpgrade) {
    let server = member.server.clone();
    let mut is_stopping = server.is_stopping.subscribe();
    let Ok(stream) = upgrade.await else { return };
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_write_buffer_size(2 * MAX_BACKLOG_BYTES)
        .max_message_size(Some(server.limits.message_bytes))
        .max_frame_size(Some(server.limits.message_bytes));
    let mut socket =
        Socket::from_raw_socket(TokioIo::new(stream), Role::Server, Some(config)).await;
    let ending = tokio::select! {
        ending = converse(&mut member, &mut socket) => ending,
        _ = is_stopping.wait_for(|&is_stopping| is_stopping) => Ending::ShuttingDown,
    };
    let (reason, code, text) = ending.describe(&server.limits);
    server.metrics.disconnects.count(reason.to_owned());
    // The place is kept meanwhile, so that the limits bound the open sockets too.
    let _ = timeout(CLOSE_TIMEOUT, close(socket, CloseFrame { code, reason: text.into() })).await;
}

async fn converse(member: &mut Member, socket: &mut Socket) -> Ending {
    let SignalLimits { messages_per_second: rate, idle_limit, .. } = member.server.limits;
    let mut allowance = Throttle::new(rate * BURST_SECONDS, Duration::from_secs(1) / rate);
    let began = Instant::now();
    let mut last_heard = began;
    loop {
        let message = tokio::select! {
            // A peer that was busy being written to is not idle, so reading comes before the clock.
            biased;
            Some((text, _backlog)) = member.letters.recv() => {
                match timeout(WRITE_TIMEOUT, socket.send(Message::text(text))).await {
                    Ok(Ok(())) => continue,
                    Ok(Err(_)) => return Ending::Lost,
                    Err(_) => return Ending::SlowReader,
                }
            }
            message = socket.next() => message,
            () = sleep_until(last_heard + idle_limit) => return Ending::Idle,
        };
        last_heard = Instant::now();
        match message {
            Some(Ok(Message::Close(_))) => return Ending::Left,
            Some(Ok(_)) if allowance.pass(last_heard - began).is_none() => return Ending::TooFast,
            Some(Ok(Message::Text(text))) => match text.parse() {
                Ok(JsonPeerRequest::Signal { receiver, data }) => member.signal(receiver, data),
                Ok(JsonPeerRequest::KeepAlive) => {}
                Err(_) => return Ending::Malformed,
            },
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
            Some(Ok(_) | Err(Error::Utf8(_))) => return Ending::Malformed,
            Some(Err(Error::Capacity(_))) => return Ending::TooLong,
            Some(Err(_)) | None => return Ending::Lost,
        }
    }
}

/// Reads on until the peer hangs up, because closing with unread data would reset the connection
/// and lose the reason.
async fn close(mut socket: Socket, frame: CloseFrame) {
    use tokio::io::{AsyncWriteExt, copy, sink};
    let _ = socket.close(Some(frame)).await;
    let _ = socket.flush().await;
    let stream = socket.get_mut();
    let _ = stream.shutdown().await;
    let _ = copy(stream, &mut sink()).await;
}

impl Ending {
    /// The label in the metrics, and what the peer is told.
    fn describe(self, limits: &SignalLimits) -> (&'static str, CloseCode, String) {
        let SignalLimits { message_bytes, messages_per_second, idle_limit, .. } = *limits;
        match self {
            Self::Left => ("left", CloseCode::Normal, String::new()),
            Self::Lost => ("lost", CloseCode::Protocol, "the WebSocket is broken".to_owned()),
            Self::TooLong => {
                let text = format!("a message was too long: the limit is {message_bytes} bytes");
                ("too_long", CloseCode::Size, text)
            }
            Self::TooFast => {
                let text =
                    format!("too many messages: the limit is {messages_per_second} a second");
                ("too_fast", CloseCode::Policy, text)
            }
            Self::Malformed => {
                ("malformed", CloseCode::Invalid, "that was no matchbox request".to_owned())
            }
            Self::Idle => {
                ("idle", CloseCode::Policy, format!("silent for {}", format_duration(idle_limit)))
            }
            Self::SlowReader => {
                ("slow_reader", CloseCode::Policy, "messages were left unread".to_owned())
            }
            Self::ShuttingDown => {
                ("shutting_down", CloseCode::Away, "the server is shutting down".to_owned())
            }
        }
    }
}
