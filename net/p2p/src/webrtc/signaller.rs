//! The WebSocket to the signalling server.
//!
//! matchbox's own has no time-out, hides why a server refused, and takes a peer that left the room
//! for disconnected. It also passes on events that its message loop would panic on.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Mutex;
use std::sync::mpsc::Sender;
use std::time::Duration;

use async_io::Timer;
use async_tungstenite::WebSocketStream;
use async_tungstenite::smol::{ConnectStream, connect_async_with_config};
use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use async_tungstenite::tungstenite::{Error, Message};
use futures_lite::{StreamExt, future};
use matchbox_socket::async_trait::async_trait;
use matchbox_socket::{PeerEvent, PeerId, PeerRequest, PeerSignal, SignalingError};

use super::worker::Event;
use super::{WebRtcOptions, rehearsal};

/// For the name, TCP, TLS, the WebSocket and this peer's id together.
const ADMISSION_TIMEOUT: Duration = Duration::from_secs(8);
const MAX_MESSAGE_BYTES: usize = 128 << 10;
/// Each costs sockets, which matchbox keeps if the handshake fails. Later peers are ignored.
const MAX_INTRODUCED_PEERS: usize = 128;
const MAX_QUOTED_CHARS: usize = 160;

type Socket = WebSocketStream<ConnectStream>;

pub(super) struct Signaller {
    socket: Socket,
    /// Until matchbox has been told.
    own_id: Option<PeerId>,
    introduced: BTreeSet<PeerId>,
    /// Those of them that have this peer's offer.
    unanswered: BTreeSet<PeerId>,
    events: Sender<Event>,
}

/// Hands matchbox a signaller that is in its room already.
pub(super) struct Handover(Mutex<Option<Signaller>>);

impl Signaller {
    /// Returns once the server has given this peer an id.
    pub(super) async fn join(
        options: &WebRtcOptions,
        events: Sender<Event>,
    ) -> Result<Self, String> {
        let admitted = async {
            let limit = Some(MAX_MESSAGE_BYTES);
            let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
            let connected = connect_async_with_config(options.url(), Some(config)).await;
            let (mut socket, _) = connected.map_err(|error| not_connected(options, error))?;
            match next_event(&mut socket).await {
                Ok(Some(PeerEvent::IdAssigned(id))) => {
                    let (introduced, unanswered) = Default::default();
                    Ok(Self { socket, own_id: Some(id), introduced, unanswered, events })
                }
                Ok(_) => Err(format!("what answers at {options} is no matchbox signalling server")),
                Err(why) => Err(format!("the signalling server at {options} refused: {why}")),
            }
        };
        let timed_out = async {
            Timer::after(ADMISSION_TIMEOUT).await;
            let seconds = ADMISSION_TIMEOUT.as_secs();
            Err(format!("the signalling server at {options} gave no answer within {seconds} s"))
        };
        future::or(admitted, timed_out).await
    }

    pub(super) fn hand_over(self) -> Handover {
        Handover(Mutex::new(Some(self)))
    }

    /// Whether matchbox should get `event`.
    fn screen(&mut self, event: &PeerEvent) -> bool {
        match event {
            PeerEvent::IdAssigned(_) => false,
            PeerEvent::NewPeer(id) => self.introduce(*id, false) && self.unanswered.insert(*id),
            PeerEvent::PeerLeft(id) => {
                let _ = self.events.send(Event::LeftRoom(*id));
                false
            }
            PeerEvent::Signal { sender, data } => match data {
                PeerSignal::Offer(text) => {
                    self.introduce(*sender, true) && is_usable(rehearsal::offer(text))
                }
                // Only the first is tried, so that a flood of them costs nothing.
                PeerSignal::Answer(text) => {
                    self.unanswered.remove(sender) && is_usable(rehearsal::answer(text))
                }
                PeerSignal::IceCandidate(_) => self.introduced.contains(sender),
            },
        }
    }

    fn introduce(&mut self, id: PeerId, was_there_first: bool) -> bool {
        let is_new = self.introduced.len() < MAX_INTRODUCED_PEERS && self.introduced.insert(id);
        if is_new {
            let _ = self.events.send(Event::Introduced { id, was_there_first });
        }
        is_new
    }

    fn lost(&self, why: String) -> SignalingError {
        let _ = self.events.send(Event::SignallingLost(why.clone()));
        SignalingError::UserImplementationError(why)
    }
}

#[async_trait]
impl matchbox_socket::Signaller for Signaller {
    async fn send(&mut self, request: PeerRequest) -> Result<(), SignalingError> {
        let text = serde_json::to_string(&request).expect("a request is made of text");
        self.socket.send(Message::text(text)).await.map_err(|error| self.lost(cause(error)))
    }

    async fn next_message(&mut self) -> Result<PeerEvent, SignalingError> {
        if let Some(id) = self.own_id.take() {
            return Ok(PeerEvent::IdAssigned(id));
        }
        loop {
            match next_event(&mut self.socket).await {
                Ok(Some(event)) if self.screen(&event) => return Ok(event),
                // The packets of a match share this thread, and must get their turn.
                Ok(_) => future::yield_now().await,
                Err(why) => return Err(self.lost(why)),
            }
        }
    }
}

#[async_trait]
impl matchbox_socket::SignallerBuilder for Handover {
    async fn new_signaller(
        &self,
        _attempts: Option<u16>,
        _url: String,
    ) -> Result<Box<dyn matchbox_socket::Signaller>, SignalingError> {
        let signaller = crate::lock(&self.0).take().ok_or(SignalingError::StreamExhausted)?;
        Ok(Box::new(signaller))
    }
}

impl fmt::Debug for Handover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Handover")
    }
}

/// `None` for a message that is no event. An error says why the connection ended.
async fn next_event(socket: &mut Socket) -> Result<Option<PeerEvent>, String> {
    loop {
        return match socket.next().await {
            Some(Ok(Message::Text(text))) => Ok(serde_json::from_str(&text).ok()),
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
            Some(Ok(Message::Close(Some(frame)))) if !frame.reason.is_empty() => {
                Err(quoted(&frame.reason))
            }
            Some(Ok(Message::Close(_))) | None => Err("it closed the connection".to_owned()),
            Some(Ok(_)) => Ok(None),
            Some(Err(error)) => Err(cause(error)),
        };
    }
}

fn not_connected(options: &WebRtcOptions, error: Error) -> String {
    match error {
        Error::Http(answer) => {
            let body = String::from_utf8_lossy(answer.body().as_deref().unwrap_or_default());
            // A proxy's or a web server's page says no more than its status.
            let text = if body.contains('<') { String::new() } else { quoted(&body) };
            let why = format!("{text} (HTTP {})", answer.status());
            format!("the signalling server at {options} refused: {}", why.trim_start())
        }
        Error::Io(error) => format!("cannot reach the signalling server at {options}: {error}"),
        other => format!("what answers at {options} is no matchbox signalling server: {other}"),
    }
}

fn cause(error: Error) -> String {
    match error {
        Error::Io(error) => error.to_string(),
        Error::Protocol(_) => "the connection broke off".to_owned(),
        other => other.to_string(),
    }
}

/// A server's words, made fit for a terminal.
fn quoted(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    line.chars().filter(|character| !character.is_control()).take(MAX_QUOTED_CHARS).collect()
}

fn is_usable(rehearsed: Result<(), Box<dyn std::error::Error>>) -> bool {
    let ignore = |error: &_| {
        tracing::warn!("ignoring a peer with a bad handshake: {}", quoted(&format!("{error}")))
    };
    rehearsed.inspect_err(ignore).is_ok()
}
