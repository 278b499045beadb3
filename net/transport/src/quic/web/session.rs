//! The streams of a session, at either end.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use quinn::{Connection, RecvStream, SendStream, VarInt};
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc;
use tokio::task::{JoinSet, consume_budget};
use tokio::time::timeout;
use web_transport_proto::{self as proto, Capsule, Frame, Http3CapsuleReader, Settings, StreamUni};

use super::Failure;
use crate::close::Farewell;
use crate::{CloseCode, lock};

/// A session is named by the stream of its request, and only a connection's first is answered.
const SESSION_ID: proto::VarInt = proto::VarInt::from_u32(0);
const H3_NO_ERROR: VarInt = VarInt::from_u32(0x100);
/// All that may follow the request on its stream. Without it, the library would gather a malformed
/// capsule for ever.
const MAX_CAPSULES_BYTES: u64 = 16 * 1024;
/// How long the peer has to answer a close. With the driver's waits, this stays under 3 seconds.
const MAX_CLOSE_WAIT: Duration = Duration::from_millis(400);

pub(in crate::quic) struct Session {
    /// HTTP/3 takes the end of this stream for an error, so it is held to the last.
    _control: SendStream,
    request: Mutex<Option<SendStream>>,
    outgoing: Mutex<Option<SendStream>>,
    incoming: tokio::sync::Mutex<Incoming>,
    peers_farewell: Arc<OnceLock<Farewell>>,
    tasks: JoinSet<()>,
}

struct Incoming {
    sorted: mpsc::Receiver<RecvStream>,
    /// The peer's stream, if its opening has been read.
    opened: Option<RecvStream>,
}

impl Session {
    /// Sends this end's settings, and starts to take the peer's streams.
    pub(super) async fn prepare(connection: &Connection) -> Result<Self, Failure> {
        let mut settings = Settings::default();
        settings.enable_webtransport(1);
        let mut control = connection.open_uni().await?;
        settings.write(&mut control).await?;
        let (found, sorted) = mpsc::channel(1);
        let mut tasks = JoinSet::new();
        tasks.spawn(sort_streams(connection.clone(), found));
        Ok(Self {
            _control: control,
            request: Mutex::default(),
            outgoing: Mutex::default(),
            incoming: Incoming { sorted, opened: None }.into(),
            peers_farewell: Arc::default(),
            tasks,
        })
    }

    /// For once the request is granted. `opening` goes ahead of this end's frames.
    pub(super) async fn begin(
        &mut self,
        connection: &Connection,
        (request, capsules): (SendStream, RecvStream),
        opening: &[u8],
    ) -> Result<(), Failure> {
        // A close must not wait behind a snapshot.
        request.set_priority(1)?;
        self.request = Some(request).into();
        let mut head = Vec::new();
        StreamUni::WEBTRANSPORT.encode(&mut head);
        SESSION_ID.encode(&mut head);
        head.extend(opening);
        let mut outgoing = connection.open_uni().await?;
        outgoing.write_all(&head).await?;
        self.outgoing = Some(outgoing).into();

        let (connection, farewell) = (connection.clone(), self.peers_farewell.clone());
        self.tasks.spawn(async move {
            if let Some(heard) = read_close(capsules, &connection).await {
                farewell.get_or_init(|| heard);
                connection.close(H3_NO_ERROR, b"");
            }
        });
        Ok(())
    }

    pub(super) async fn read_opening(&mut self, opening: &mut [u8]) -> Result<(), Failure> {
        let mut stream = self.take_incoming().await.ok_or("it opened no stream")?;
        stream.read_exact(opening).await?;
        self.incoming.get_mut().opened = Some(stream);
        Ok(())
    }

    pub(in crate::quic) fn take_outgoing(&self) -> Option<SendStream> {
        lock(&self.outgoing).take()
    }

    /// `None` if the connection ends first.
    pub(in crate::quic) async fn take_incoming(&self) -> Option<RecvStream> {
        let mut incoming = self.incoming.lock().await;
        let stream = match incoming.opened.take() {
            Some(stream) => Some(stream),
            None => incoming.sorted.recv().await,
        };
        // Any further stream is refused, and none is left to use up the connection's window.
        incoming.sorted.close();
        while incoming.sorted.try_recv().is_ok() {}
        stream
    }

    /// What the peer closed the session with, if it did.
    pub(in crate::quic) fn peers_farewell(&self) -> Option<&Farewell> {
        self.peers_farewell.get()
    }

    /// A page learns the reason from this, and not from QUIC's close.
    pub(in crate::quic) async fn close(
        &self,
        connection: &Connection,
        farewell: &Farewell,
        outgoing: &mut SendStream,
    ) {
        let Some(mut request) = lock(&self.request).take() else { return };
        let (mut capsule, mut frame) = (Vec::new(), Vec::new());
        Capsule::CloseWebTransportSession { code: farewell.code.0, reason: farewell.text.clone() }
            .encode(&mut capsule);
        Frame::DATA.encode(&mut frame);
        proto::VarInt::from_u32(capsule.len() as u32).encode(&mut frame);
        frame.extend(capsule);
        let answered = async {
            // Chromium's tab can crash if the capsule cuts off a stream that has not ended. If the
            // end does not get through in time, QUIC's close must do.
            let _ = outgoing.finish();
            let _ = outgoing.stopped().await;
            if request.write_all(&frame).await.is_ok() && request.finish().is_ok() {
                connection.closed().await;
            }
        };
        let _ = timeout(MAX_CLOSE_WAIT, answered).await;
    }
}

/// Waits for the peer to end the session. `None` if the connection ends instead.
async fn read_close(stream: RecvStream, connection: &Connection) -> Option<Farewell> {
    let mut capsules = Http3CapsuleReader::new(stream.take(MAX_CAPSULES_BYTES));
    loop {
        match capsules.read().await {
            Ok(Some(Capsule::CloseWebTransportSession { code, reason })) => {
                let is_bare = code == 0 && reason.is_empty();
                let given = Farewell::new(CloseCode(code), &reason);
                return Some(if is_bare { Farewell::dropped() } else { given });
            }
            Ok(Some(_)) => {}
            // The end of the connection may be about to give a better reason.
            Ok(None) | Err(_) => {
                let ended = timeout(MAX_CLOSE_WAIT, connection.closed()).await;
                return ended.is_err().then(Farewell::dropped);
            }
        }
    }
}

/// Each stream has a task, as one may stay silent. QUIC's limit on open streams bounds them.
async fn sort_streams(connection: Connection, found: mpsc::Sender<RecvStream>) {
    let mut streams = JoinSet::new();
    while let Ok(stream) = connection.accept_uni().await {
        while streams.try_join_next().is_some() {}
        streams.spawn(sort_stream(stream, found.clone()));
        consume_budget().await;
    }
    // What came before the end is still due to the user.
    streams.join_all().await;
}

async fn sort_stream(mut stream: RecvStream, found: mpsc::Sender<RecvStream>) {
    let Ok(kind) = proto::VarInt::read(&mut stream).await.map(StreamUni) else { return };
    if kind == StreamUni::WEBTRANSPORT {
        if proto::VarInt::read(&mut stream).await.is_ok_and(|id| id == SESSION_ID) {
            let _ = found.try_send(stream);
        }
    } else if [StreamUni::CONTROL, StreamUni::QPACK_ENCODER, StreamUni::QPACK_DECODER]
        .contains(&kind)
    {
        // These must stay open, but nothing on them matters to a session with no header table.
        while let Ok(Some(_)) = stream.read_chunk(usize::MAX, true).await {
            consume_budget().await;
        }
    }
}
