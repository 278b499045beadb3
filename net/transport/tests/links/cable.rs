//! A UDP proxy on loopback that can be cut, led elsewhere, and given a new address as a NAT is.

use std::collections::HashMap;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// Passes packets between clients and a relay. It ends when dropped.
pub(crate) struct Cable {
    pub(crate) address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    relay: Option<SocketAddr>,
    /// Where new sockets toward the relay are bound, if not at 127.0.0.1.
    ip: Option<&'static str>,
    /// Each client's own socket toward the relay.
    outer: HashMap<SocketAddr, UdpSocket>,
    /// How many packets a client may receive. `None` is any number.
    max_answers: Option<usize>,
    answers: HashMap<SocketAddr, usize>,
    packets_from_clients: usize,
}

fn open(ip: &str) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind((ip, 0))?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

impl Cable {
    pub(crate) fn to(relay: SocketAddr) -> Self {
        let inner = open("127.0.0.1").unwrap();
        let state = Arc::new(Mutex::new(State { relay: Some(relay), ..State::default() }));
        let cable = Self { address: inner.local_addr().unwrap(), state };
        let state = Arc::downgrade(&cable.state);
        thread::spawn(move || {
            while let Some(state) = state.upgrade() {
                state.lock().unwrap().pass_packets(&inner);
                thread::sleep(Duration::from_millis(1));
            }
        });
        cable
    }

    /// Gives the relay that it led to.
    pub(crate) fn cut(&self) -> SocketAddr {
        self.state.lock().unwrap().relay.take().unwrap()
    }

    pub(crate) fn lead_to(&self, relay: SocketAddr) {
        self.state.lock().unwrap().relay = Some(relay);
    }

    /// Gives the only client a new port at `ip`. What is sent to its old one is lost.
    pub(crate) fn send_from(&self, ip: &str) -> io::Result<SocketAddr> {
        let (socket, mut state) = (open(ip)?, self.state.lock().unwrap());
        let address = socket.local_addr()?;
        state.outer.values_mut().try_for_each(|old| socket.try_clone().map(|new| *old = new))?;
        Ok(address)
    }

    /// Makes the clients that come next seem to be at `ip`.
    pub(crate) fn open_from(&self, ip: &'static str) -> io::Result<()> {
        open(ip).map(|_| self.state.lock().unwrap().ip = Some(ip))
    }

    pub(crate) fn pass_answers(&self, to_each_client: usize) {
        self.state.lock().unwrap().max_answers = Some(to_each_client);
    }

    pub(crate) fn packets_from_clients(&self) -> usize {
        self.state.lock().unwrap().packets_from_clients
    }
}

impl State {
    fn pass_packets(&mut self, inner: &UdpSocket) {
        let mut packet = [0; 2048];
        while let Ok((length, client)) = inner.recv_from(&mut packet) {
            self.packets_from_clients += 1;
            let outer = self
                .outer
                .entry(client)
                .or_insert_with(|| open(self.ip.unwrap_or("127.0.0.1")).unwrap());
            if let Some(relay) = self.relay {
                let _ = outer.send_to(&packet[..length], relay);
            }
        }
        for (client, outer) in &self.outer {
            while let Ok((length, from)) = outer.recv_from(&mut packet) {
                let answers = self.answers.entry(*client).or_default();
                *answers += 1;
                if Some(from) == self.relay && self.max_answers.is_none_or(|max| *answers <= max) {
                    let _ = inner.send_to(&packet[..length], client);
                }
            }
        }
    }
}
