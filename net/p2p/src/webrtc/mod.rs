//! Peers that meet at a signalling server and talk over WebRTC, through matchbox.
//!
//! ```no_run
//! use retick_p2p::webrtc::{WebRtcOptions, WebRtcNetwork};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let options = WebRtcOptions::new("wss://example.com/red")?.stun("example.com")?;
//! let network = WebRtcNetwork::connect(options);
//! # Ok(())
//! # }
//! ```

#[cfg(feature = "cli")]
mod args;
mod options;
mod rehearsal;
mod roster;
mod signaller;
mod worker;

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use matchbox_socket::{PeerState, WebRtcSocket};

#[cfg(feature = "cli")]
pub use self::args::Args;
pub use self::options::{WebRtcOptions, WebRtcOptionsError};
use self::roster::Roster;
use self::worker::{Event, Worker};
use crate::{MAX_PACKET_BYTES, Network, NetworkError, PeerId};

/// Directives for a `tracing` filter. The WebRTC crates tell of every step, and warn of what is
/// routine. Whatever matters comes back as a [`NetworkError`], or as a warning of this crate.
#[doc(hidden)]
pub const QUIET_LOG: &str = "webrtc=off,rtc=off,matchbox_socket=off";

/// Past it packets are lost, as at a socket.
const MAX_UNREAD_PACKETS: usize = 4096;
const CHANNEL: usize = 0;

/// One unreliable data channel to each other peer in a room.
///
/// Once peers are connected they do not need the signalling server, and losing it is only a warning.
/// Dropping this leaves the room, and blocks for up to a tenth of a second so that the last packets
/// get out.
pub struct WebRtcNetwork {
    /// Dropped before the socket, whose end would cut the last packets off.
    worker: Worker,
    /// `None` until the signalling server has let this peer in.
    socket: Option<WebRtcSocket>,
    options: WebRtcOptions,
    roster: Roster,
    unread: VecDeque<(PeerId, Vec<u8>)>,
    failure: Option<NetworkError>,
    /// Why the room cannot be completed, though the peers that are connected can play on.
    closure: Option<NetworkError>,
    strays: u64,
    now: Duration,
}

impl WebRtcNetwork {
    /// Starts to connect, on a thread of its own. A failure comes from [`Network::poll`].
    pub fn connect(options: WebRtcOptions) -> Self {
        Self {
            worker: Worker::start(options.clone()),
            socket: None,
            options,
            roster: Roster::default(),
            unread: VecDeque::new(),
            failure: None,
            closure: None,
            strays: 0,
            now: Duration::ZERO,
        }
    }

    fn take_packets(&mut self) {
        let Some(socket) = &mut self.socket else { return };
        // An error only repeats that the worker has ended, and the worker says why.
        for (id, state) in socket.try_update_peers().unwrap_or_default() {
            match state {
                PeerState::Connected => self.roster.connected(id, self.now),
                PeerState::Disconnected => self.roster.disconnected(id),
            }
        }
        for (id, packet) in socket.channel_mut(CHANNEL).receive() {
            match self.roster.heard(id, self.now) {
                Some(_) if packet.len() > MAX_PACKET_BYTES => self.strays += 1,
                Some(peer) if self.unread.len() < MAX_UNREAD_PACKETS => {
                    self.unread.push_back((peer, packet.into()));
                }
                _ => {}
            }
        }
    }

    fn handle(&mut self, event: Event) -> Result<(), String> {
        match event {
            Event::Admitted(socket) => {
                tracing::info!("in the room {}", self.options);
                self.socket = Some(*socket);
            }
            Event::Introduced { id, was_there_first } => {
                self.roster.introduced(id, was_there_first, self.now);
            }
            Event::LeftRoom(id) => self.roster.left_room(id),
            Event::SignallingLost(why) => {
                let text = format!("lost the signalling server at {}: {why}", self.options);
                // A peer may have connected since the last look.
                self.take_packets();
                if !self.roster.has_had_company() {
                    return Err(text);
                }
                tracing::warn!("{text}. Those who are connected play on, and nobody else can join");
                self.closure = Some(NetworkError::new(text));
            }
            Event::Failed(why) => return Err(why),
        }
        Ok(())
    }

    fn update(&mut self) -> Result<(), String> {
        while let Some(event) = self.worker.next_event() {
            self.handle(event)?;
        }
        self.take_packets();
        let Some(was_there_first) = self.roster.next_unreachable(self.now) else { return Ok(()) };
        let advice = self.options.advice();
        // One who waits in a room is not to blame for a newcomer's network.
        if was_there_first && !self.roster.has_had_company() {
            return Err(format!(
                "found no path to the peers in the room {}: {advice}",
                self.options
            ));
        }
        let text = format!("found no path to one of the peers in the room: {advice}");
        tracing::warn!("{text}");
        if was_there_first {
            self.closure = Some(NetworkError::new(text));
        }
        Ok(())
    }
}

impl Network for WebRtcNetwork {
    fn poll(&mut self, now: Duration) -> Result<(), NetworkError> {
        self.now = now;
        if self.failure.is_none() {
            self.failure = self.update().err().map(NetworkError::new);
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn peers(&self) -> Vec<PeerId> {
        self.roster.present(self.now)
    }

    fn send(&mut self, to: PeerId, packet: &[u8]) {
        if let (Some(socket), Some(id)) = (&mut self.socket, self.roster.id_of(to)) {
            let _ = socket.channel_mut(CHANNEL).try_send(packet.to_vec().into(), id);
            self.worker.note_sent();
        }
    }

    fn receive(&mut self) -> Option<(PeerId, Vec<u8>)> {
        self.unread.pop_front()
    }

    fn closed(&self) -> Option<NetworkError> {
        self.closure.clone().filter(|_| !self.roster.has_handshakes())
    }

    fn strays(&self) -> u64 {
        self.strays
    }
}

impl fmt::Debug for WebRtcNetwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WebRtcNetwork").field("options", &self.options).finish_non_exhaustive()
    }
}
