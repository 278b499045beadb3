//! Relays on loopback, and a cable to them that a test can pull.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use retick_bridge::{
    ClientOptions, DataDir, PlayerName, Relay, RelayDriver, RelayOptions, RoomRequest,
};
use tempfile::TempDir;

use crate::hops::Hops;

pub(crate) fn loopback() -> SocketAddr {
    (Ipv4Addr::LOCALHOST, 0).into()
}

pub(crate) fn on_loopback() -> RelayOptions {
    RelayOptions::in_memory().bind(loopback())
}

pub(crate) fn relay() -> (Relay, SocketAddr) {
    let relay = Relay::start(Hops, on_loopback()).unwrap();
    let address = relay.local_address().unwrap();
    (relay, address)
}

pub(crate) fn named(name: &str, room: RoomRequest) -> ClientOptions {
    ClientOptions::new(PlayerName::new(name).unwrap()).room(room)
}

pub(crate) fn against_a_bot() -> ClientOptions {
    named("ada", RoomRequest::default().seats(2).bots(1))
}

/// One machine's data folder.
pub(crate) struct Home(TempDir);

impl Home {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn data_dir(&self) -> DataDir {
        DataDir::new(self.0.path())
    }

    pub(crate) fn join(&self, address: impl ToString, options: ClientOptions) -> RelayDriver<Hops> {
        RelayDriver::join(Hops, address, options).with_data_dir(self.data_dir())
    }
}

/// Carries one client's packets to a relay and back, until it is dropped.
pub(crate) struct Cable {
    pub(crate) address: SocketAddr,
    relay: Arc<Mutex<Option<SocketAddr>>>,
}

impl Cable {
    pub(crate) fn to(relay: SocketAddr) -> Self {
        // While it is pulled, a client falls back to TCP at the same port, where no stranger may be.
        let bind_both = |_| {
            let socket = UdpSocket::bind(loopback()).ok()?;
            Some((TcpListener::bind(socket.local_addr().ok()?).ok()?, socket))
        };
        let (held, socket) = (0..100).find_map(bind_both).expect("a port that is free for both");
        socket.set_read_timeout(Some(Duration::from_millis(50))).unwrap();
        let address = socket.local_addr().unwrap();
        let relay = Arc::new(Mutex::new(Some(relay)));
        let plug = Arc::downgrade(&relay);
        std::thread::spawn(move || {
            let _held = held;
            let (mut client, mut buffer) = (None, [0; 2048]);
            while let Some(plug) = plug.upgrade() {
                let Ok((length, from)) = socket.recv_from(&mut buffer) else { continue };
                let Some(relay) = *plug.lock().unwrap() else { continue };
                if from != relay {
                    client = Some(from);
                }
                if let Some(to) = if from == relay { client } else { Some(relay) } {
                    let _ = socket.send_to(&buffer[..length], to);
                }
            }
        });
        Self { address, relay }
    }

    pub(crate) fn pull(&self) {
        *self.relay.lock().unwrap() = None;
    }

    pub(crate) fn plug_into(&self, relay: SocketAddr) {
        *self.relay.lock().unwrap() = Some(relay);
    }
}
