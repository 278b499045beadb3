//! From a TCP connection to a place in a room, or to a refusal that says why.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::future::ready;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use retick_protocol::Name;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tracing::{debug, warn};

use super::limits::{MAX_HEADER_BYTES, MAX_PENDING_CONNECTIONS, REQUEST_TIMEOUT};
use super::rooms::{Member, Refusal};
use super::{Signalling, conversation};
use crate::addresses;
use crate::limits::{LOG_INTERVAL, MAX_LOGGED_TROUBLES};
use crate::service::Throttle;

/// Keeps a process that is out of file descriptors from spinning.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

type Answer = Response<Full<Bytes>>;

struct Door {
    server: Arc<Signalling>,
    opened: Instant,
    log: Mutex<Throttle>,
}

pub(super) async fn serve(listener: TcpListener, server: Arc<Signalling>) {
    let log = Mutex::new(Throttle::new(MAX_LOGGED_TROUBLES, LOG_INTERVAL));
    let door = Arc::new(Door { server, opened: Instant::now(), log });
    let mut pending = VecDeque::<JoinHandle<()>>::new();
    loop {
        let (stream, from) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                door.complain(format_args!("cannot accept a connection: {error}"));
                sleep(ACCEPT_RETRY_DELAY).await;
                continue;
            }
        };
        pending.retain(|task| !task.is_finished());
        if pending.len() >= MAX_PENDING_CONNECTIONS
            && let Some(oldest) = pending.pop_front()
        {
            oldest.abort();
        }
        pending.push_back(tokio::spawn(door.clone().receive(stream, from)));
        tokio::task::yield_now().await;
    }
}

impl Door {
    async fn receive(self: Arc<Self>, stream: TcpStream, from: SocketAddr) {
        let _ = stream.set_nodelay(true);
        let service = service_fn(move |request| {
            let answer = self.admit(request, from).unwrap_or_else(|why| self.refuse(from, why));
            ready(Ok::<_, Infallible>(answer))
        });
        let connection = http1::Builder::new()
            .max_buf_size(MAX_HEADER_BYTES)
            .serve_connection(TokioIo::new(stream), service);
        let _ = timeout(REQUEST_TIMEOUT, connection.with_upgrades()).await;
    }

    fn admit(&self, request: Request<Incoming>, from: SocketAddr) -> Result<Answer, Refusal> {
        let answer = create_response_with_body(&request, Full::default).map_err(|_| {
            let text = "this is a signalling server: give a game its ws:// URL, with --p2p";
            Refusal::new(StatusCode::BAD_REQUEST, "not_websocket", text)
        })?;
        let room = room_of(request.uri().path()).map_err(|fault| {
            Refusal::new(StatusCode::BAD_REQUEST, "bad_room", format!("bad room name: {fault}"))
        })?;
        let forwarded = self.server.behind_proxy.then(|| forwarded_for(&request)).flatten();
        let address = forwarded.unwrap_or(from.ip()).to_canonical();
        debug!(%address, room = ?room.as_str(), "signalling: a peer asks to join");
        let network = if address.is_loopback() { address } else { addresses::network(address) };
        let member = Member::join(&self.server, room, network)?;
        tokio::spawn(conversation::hold(member, hyper::upgrade::on(request)));
        Ok(answer)
    }

    fn refuse(&self, from: SocketAddr, Refusal { status, reason, text }: Refusal) -> Answer {
        self.server.metrics.refusals.count(reason.to_owned());
        // What a stranger gets wrong is not worth a line in the log.
        if status != StatusCode::BAD_REQUEST {
            self.complain(format_args!("refused {from}: {text}"));
        }
        (Response::builder().status(status).header(CONNECTION, "close"))
            .header(CONTENT_TYPE, "text/plain; charset=utf-8")
            .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
            .body(Full::from(text + "\n"))
            .expect("the headers are constants")
    }

    fn complain(&self, text: std::fmt::Arguments) {
        let mut log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        if log.pass(self.opened.elapsed()).is_some() {
            warn!("signalling: {text}");
        }
    }
}

fn room_of(path: &str) -> Result<Name, String> {
    let name = percent_decode_str(path.trim_matches('/')).decode_utf8();
    match &*name.map_err(|_| "it is not UTF-8")? {
        "" => Ok(Name::default_room()),
        name => Name::new(name).map_err(|error| error.to_string()),
    }
}

fn forwarded_for(request: &Request<Incoming>) -> Option<IpAddr> {
    let header = request.headers().get_all("x-forwarded-for").iter().next_back()?;
    retick_transport::websocket::forwarded_for(header.as_bytes())
}
