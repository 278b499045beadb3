//! A link over the browser's `WebTransport`.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::time::Duration;

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::alarm::within;
use super::frames::{self, Frame, StreamDecoder};
use super::js;
use super::link::BrowserLink;
use super::receiver::Receiver;
use super::sender::{MAX_UNSENT_DATAGRAM_BYTES, Pipe};
use crate::close::Farewell;
use crate::{CloseCode, Closed, Limits, MAX_UNREAD_DATAGRAMS, Transport};

/// The browser drops a datagram that has waited longer to leave.
const MAX_DATAGRAM_AGE_MILLIS: u32 = 250;
/// Closing a session breaks its streams, and the reason may come this much later.
const MAX_REASON_DELAY: Duration = Duration::from_secs(1);

/// The reader of the relay's stream, once that has come.
type Incoming = Rc<OnceCell<js::Reader>>;

/// Why this page cannot use WebTransport at all, if so.
pub(super) fn obstacle() -> Option<&'static str> {
    if js::global("isSecureContext").is_falsy() {
        return Some("it needs a page from https or localhost");
    }
    js::global("WebTransport").is_undefined().then_some("this browser lacks it")
}

/// With no `hashes`, the browser checks the certificate as it does a web site's.
pub(super) async fn open(
    url: &str,
    hashes: &[[u8; 32]],
    limits: Limits,
) -> Result<BrowserLink, String> {
    let options = js::object([("congestionControl", "low-latency".into())]);
    if !hashes.is_empty() {
        let entry = |hash: &[u8; 32]| {
            js::object([
                ("algorithm", "sha-256".into()),
                ("value", Uint8Array::from(&hash[..]).into()),
            ])
        };
        js::set(&options, "serverCertificateHashes", hashes.iter().map(entry).collect::<Array>());
    }
    let receiver = Rc::new(Receiver::new(limits));
    let transport = js::WebTransport::new(url, &options).map_err(js::message_of)?;
    let session = Session { transport: transport.clone(), receiver: receiver.clone() };
    // A failed opening rejects this too, and the browser complains if nobody is listening.
    let closed = JsFuture::from(transport.closed());
    JsFuture::from(transport.ready()).await.map_err(js::message_of)?;

    let datagrams = transport.datagrams();
    // By default only one waits, so a long frame would lose the rest. The name differs by browser.
    for key in ["incomingHighWaterMark", "incomingMaxBufferedDatagrams"] {
        js::set(&datagrams, key, MAX_UNREAD_DATAGRAMS as u32);
    }
    js::set(&datagrams, "outgoingMaxAge", MAX_DATAGRAM_AGE_MILLIS);
    spawn_local(read_datagrams(datagrams.readable().reader(), receiver.clone()));
    let (streams, incoming) = (transport.incoming_streams().reader(), Incoming::default());
    spawn_local(read_until_closed(streams, incoming.clone(), closed, receiver.clone()));

    let writable = datagrams.writable().map_or_else(|| datagrams.create_writable(), Ok);
    let datagrams = Outlet::new(&writable.map_err(js::message_of)?);
    let stream = JsFuture::from(transport.create_stream()).await.map_err(js::message_of)?;
    let stream = Outlet::new(stream.unchecked_ref());
    BrowserLink::open(receiver, Outlets { datagrams, stream, incoming, _session: session }).await
}

/// The next chunk, or `None` once the stream has ended or broken.
async fn read(reader: &js::Reader) -> Option<JsValue> {
    let result = JsFuture::from(reader.read()).await.ok()?;
    js::get(&result, "done").is_falsy().then(|| js::get(&result, "value"))
}

async fn read_bytes(reader: &js::Reader, receiver: &Receiver) -> Option<Vec<u8>> {
    let bytes = read(reader).await?.unchecked_into::<Uint8Array>().to_vec();
    receiver.count(bytes.len());
    Some(bytes)
}

async fn read_datagrams(reader: js::Reader, receiver: Rc<Receiver>) {
    while let Some(datagram) = read_bytes(&reader, &receiver).await {
        receiver.take(Ok(Some(Frame::Datagram(datagram))));
    }
}

async fn read_until_closed(
    streams: js::Reader,
    incoming: Incoming,
    mut closed: JsFuture,
    receiver: Rc<Receiver>,
) {
    if let Some(stream) = read(&streams).await {
        let reader = incoming.get_or_init(|| stream.unchecked_into::<js::Stream>().reader());
        read_messages(reader, &receiver).await;
    }
    // The session's close repeats a farewell that the stream did not bring in time.
    let end = match within(MAX_REASON_DELAY, &mut closed).await {
        Some(end) => end,
        None => {
            receiver.close(Farewell::new(CloseCode::MALFORMED, "the message stream was cut short"));
            closed.await
        }
    };
    receiver.cut(match end {
        Ok(info) => {
            let code = js::get(&info, "closeCode").as_f64().unwrap_or_default() as u32;
            match (code, js::get(&info, "reason").as_string().unwrap_or_default()) {
                (0, text) if text.is_empty() => Farewell::dropped().heard(),
                (code, text) => Farewell::new(CloseCode(code), &text).heard(),
            }
        }
        Err(thrown) => Closed::Failed(js::message_of(thrown)),
    });
}

async fn read_messages(reader: &js::Reader, receiver: &Receiver) {
    let mut decoder = StreamDecoder::new(receiver.limits.incoming_message_bytes);
    while let Some(chunk) = read_bytes(reader, receiver).await {
        decoder.extend(&chunk);
        while let Some(decoded) = decoder.next().transpose() {
            receiver.take(decoded.map(Some));
            if receiver.inbox.check_open().is_err() {
                return;
            }
        }
    }
}

/// Closes the session when it is dropped, also in mid-handshake.
struct Session {
    transport: js::WebTransport,
    receiver: Rc<Receiver>,
}

impl Drop for Session {
    fn drop(&mut self) {
        let Farewell { code, text } =
            self.receiver.farewell.get().cloned().unwrap_or_else(Farewell::dropped);
        let info = js::object([("closeCode", code.0.into()), ("reason", text.into())]);
        let _ = self.transport.close(&info);
    }
}

/// A writer, and how much of what it was given has yet to leave.
struct Outlet {
    writer: js::Writer,
    unsent_bytes: Rc<Cell<usize>>,
}

impl Outlet {
    fn new(stream: &js::Stream) -> Self {
        Self { writer: stream.writer(), unsent_bytes: Rc::default() }
    }

    fn write(&self, bytes: &[u8]) {
        let written = JsFuture::from(self.writer.write(&bytes.into()));
        // Empty datagrams must fill it too.
        let (unsent, length) = (self.unsent_bytes.clone(), bytes.len() + 1);
        unsent.set(unsent.get() + length);
        spawn_local(async move {
            // If it fails the session is closing, and `read_until_closed` says why.
            let _ = written.await;
            unsent.set(unsent.get() - length);
        });
    }
}

struct Outlets {
    datagrams: Outlet,
    stream: Outlet,
    incoming: Incoming,
    _session: Session,
}

impl Pipe for Outlets {
    fn transport(&self) -> Transport {
        Transport::WebTransport
    }

    fn send_datagram(&mut self, datagram: &[u8]) -> bool {
        let has_room = self.datagrams.unsent_bytes.get() < MAX_UNSENT_DATAGRAM_BYTES;
        if has_room {
            self.datagrams.write(datagram);
        }
        has_room
    }

    fn send_part(&mut self, part: &[u8], offset: usize, length: usize) {
        let head = (length as u32).to_le_bytes();
        self.stream.write(&[if offset == 0 { &head[..] } else { &[] }, part].concat());
    }

    fn send_farewell(&mut self, farewell: &Farewell) {
        // The relay answers by closing the session, which resets its stream. That can crash the tab
        // in Chromium 156, if the page is busy and has not cancelled the stream.
        drop(self.incoming.get().map(|reader| JsFuture::from(reader.cancel())));
        self.stream.write(&frames::stream_farewell(farewell));
        // It fails if the relay closes the session first, which is as good.
        drop(JsFuture::from(self.stream.writer.close()));
    }

    fn unsent_message_bytes(&mut self) -> usize {
        self.stream.unsent_bytes.get()
    }
}
