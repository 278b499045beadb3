//! A link over the browser's `WebSocket`.

use std::rc::Rc;
use std::time::Duration;

use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::alarm::Stopwatch;
use super::frames::{self, SocketDecoder};
use super::js;
use super::link::BrowserLink;
use super::receiver::Receiver;
use super::sender::{MAX_UNSENT_DATAGRAM_BYTES, Pipe};
use crate::close::Farewell;
use crate::{Closed, Limits, Transport};

const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(1);
const HANDLERS: [&str; 2] = ["onmessage", "onclose"];

struct Socket {
    socket: js::WebSocket,
    receiver: Rc<Receiver>,
    _handlers: [Closure<dyn FnMut(JsValue)>; 2],
    /// At most this much of what the socket holds belongs to messages.
    message_bytes: usize,
    last_sent: Instant,
    /// How many frames had arrived when `silence` was started.
    frames_heard: u64,
    silence: Stopwatch,
}

pub(super) async fn open(url: &str, limits: Limits) -> Result<BrowserLink, String> {
    let socket = js::WebSocket::new(url).map_err(js::message_of)?;
    let receiver = Rc::new(Receiver::new(limits));
    let handlers = [on_message(receiver.clone()), on_close(receiver.clone())];
    js::set(&socket, "binaryType", "arraybuffer");
    HANDLERS.iter().zip(&handlers).for_each(|(key, it)| js::set(&socket, key, it.as_ref()));
    let pipe = Socket {
        socket,
        receiver: receiver.clone(),
        _handlers: handlers,
        message_bytes: 0,
        last_sent: Instant::now(),
        frames_heard: 0,
        silence: Stopwatch::start(),
    };
    BrowserLink::open(receiver, pipe).await
}

fn on_message(receiver: Rc<Receiver>) -> Closure<dyn FnMut(JsValue)> {
    let mut decoder = SocketDecoder::new(receiver.limits.incoming_message_bytes);
    Closure::new(move |event: JsValue| {
        // A frame of text counts as empty, which is malformed.
        let buffer = js::get(&event, "data").dyn_into::<ArrayBuffer>();
        let frame = buffer.map_or(Vec::new(), |buffer| Uint8Array::new(&buffer).to_vec());
        receiver.count(frame.len());
        receiver.take(decoder.decode(&frame));
    })
}

fn on_close(receiver: Rc<Receiver>) -> Closure<dyn FnMut(JsValue)> {
    Closure::new(move |event: JsValue| {
        let code = js::get(&event, "code").as_f64().unwrap_or_default();
        receiver.cut(Closed::Failed(format!("the socket closed with code {code}")));
    })
}

impl Socket {
    fn send(&mut self, frame: &[u8]) {
        // If it fails the socket is closing, and `on_close` says so.
        let _ = self.socket.send(frame);
        self.last_sent = Instant::now();
    }

    fn unsent_bytes(&mut self) -> usize {
        let unsent = self.socket.buffered_amount() as usize;
        self.message_bytes = self.message_bytes.min(unsent);
        unsent
    }
}

impl Pipe for Socket {
    fn transport(&self) -> Transport {
        Transport::WebSocket
    }

    fn send_datagram(&mut self, datagram: &[u8]) -> bool {
        let has_room = self.unsent_bytes() - self.message_bytes < MAX_UNSENT_DATAGRAM_BYTES;
        if has_room {
            self.send(&[&[frames::DATAGRAM], datagram].concat());
        }
        has_room
    }

    fn send_part(&mut self, part: &[u8], offset: usize, length: usize) {
        let kind = if offset + part.len() == length { frames::LAST_PART } else { frames::PART };
        self.send(&[&[kind], part].concat());
        self.message_bytes += 1 + part.len();
    }

    fn send_farewell(&mut self, farewell: &Farewell) {
        self.send(&frames::socket_farewell(farewell));
    }

    fn unsent_message_bytes(&mut self) -> usize {
        self.unsent_bytes();
        self.message_bytes
    }

    fn keep_alive(&mut self) {
        let idle_timeout = self.receiver.limits.idle_timeout;
        let frames_heard = self.receiver.stats.borrow().received_packets;
        if std::mem::replace(&mut self.frames_heard, frames_heard) != frames_heard {
            self.silence = Stopwatch::start();
        } else if self.silence.read() >= idle_timeout {
            self.receiver.cut(Closed::TimedOut);
        }
        if self.last_sent.elapsed() >= KEEP_ALIVE_INTERVAL.min(idle_timeout / 3) {
            self.send(&[frames::KEEP_ALIVE]);
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        HANDLERS.iter().for_each(|key| js::set(&self.socket, key, JsValue::NULL));
        self.socket.close();
    }
}
