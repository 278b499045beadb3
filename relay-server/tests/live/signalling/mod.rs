//! `--signal`, as a plain WebSocket client sees it.

mod limits;
mod meeting;

use std::net::{SocketAddr, TcpStream};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Error, HandshakeError, Message, WebSocket};

use crate::client::PATIENCE;
use crate::process::Process;

struct Server {
    relay: Process,
    address: SocketAddr,
}

struct Peer {
    socket: WebSocket<TcpStream>,
    id: Value,
}

impl Server {
    fn with(flags: &str) -> Self {
        Self::of(Process::start(|command, _| {
            command.args(["--signal", "127.0.0.1:0"]).args(flags.split_whitespace());
        }))
    }

    fn of(relay: Process) -> Self {
        relay.await_log("join with");
        let log = relay.log();
        let rest = log.split_once("signalling at ws://").unwrap().1;
        Self { address: rest.split_once('/').unwrap().0.parse().unwrap(), relay }
    }

    #[track_caller]
    fn join(&self, room: &str) -> Peer {
        Peer::knock(self.address, room, None).unwrap()
    }

    /// The HTTP status and the text.
    #[track_caller]
    fn refusal(&self, room: &str) -> String {
        Peer::knock(self.address, room, None).err().expect("it was admitted")
    }
}

impl Peer {
    fn knock(server: SocketAddr, room: &str, forwarded_for: Option<&str>) -> Result<Self, String> {
        let stream = TcpStream::connect(server).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut request = format!("ws://{server}/{room}").into_client_request().unwrap();
        if let Some(addresses) = forwarded_for {
            request.headers_mut().insert("X-Forwarded-For", addresses.parse().unwrap());
        }
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => {
                let mut peer = Self { socket, id: Value::Null };
                peer.id = peer.hear()["IdAssigned"].clone();
                assert!(peer.id.is_string());
                Ok(peer)
            }
            Err(HandshakeError::Failure(Error::Http(answer))) => {
                let text = String::from_utf8_lossy(answer.body().as_deref().unwrap());
                Err(format!("{} {}", answer.status().as_u16(), text.trim()))
            }
            Err(other) => panic!("{other}"),
        }
    }

    fn say(&mut self, request: Value) {
        self.socket.send(Message::text(request.to_string())).unwrap();
    }

    fn signal(&mut self, receiver: &Value, offer: &str) {
        self.say(json!({ "Signal": { "receiver": receiver, "data": { "Offer": offer } } }));
    }

    /// What the receiver of [`signal`](Self::signal) hears.
    fn offer(&self, offer: &str) -> Value {
        json!({ "Signal": { "sender": self.id, "data": { "Offer": offer } } })
    }

    #[track_caller]
    fn hear(&mut self) -> Value {
        match self.socket.read().unwrap() {
            Message::Text(text) => serde_json::from_str(&text).unwrap(),
            other => panic!("{other:?}"),
        }
    }

    /// The code and the reason of the goodbye, which must be the next message.
    #[track_caller]
    fn closed(mut self) -> String {
        match self.socket.read().unwrap() {
            Message::Close(Some(frame)) => format!("{} {}", u16::from(frame.code), frame.reason),
            other => panic!("{other:?}"),
        }
    }
}
