//! From a TCP connection to a link, an answer from the site, or a refusal that says why.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::SinkExt;
use tokio::net::TcpStream;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_rustls::{TlsAcceptor, TlsStream};
use tokio_tungstenite::tungstenite::handshake::server::create_response;
use tokio_tungstenite::tungstenite::http::uri::Authority;
use tokio_tungstenite::tungstenite::http::{self, Method};
use tokio_tungstenite::tungstenite::protocol::Role;

use super::driver::Socket;
use super::frame::{Frame, socket_config};
use super::places::{Place, Places};
use super::site::{Body, Request, Response};
use super::tcp::{self, Stream};
use super::{SOCKET_PATH, WebSettings, http1, tls};
use crate::quic::PortCounters;

/// For TLS, the request and a short answer together. A little longer than a client keeps trying.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Door {
    settings: WebSettings,
    tls: TlsAcceptor,
    /// Only sets the pace: a request that gets no place is answered anyway.
    answers: Places,
    downloads: Places,
    counters: PortCounters,
}

/// What a connection goes on to after its handshake.
enum Sequel {
    Link(Box<Socket>, SocketAddr),
    Download(Stream, Response, Place),
    Nothing,
}

impl Door {
    pub(super) fn new(settings: WebSettings, counters: PortCounters) -> Self {
        let (tls, downloads) = (tls::acceptor(&settings.certificates), settings.downloads());
        let answers = Places::new(settings.answers());
        Self { settings, tls, answers, downloads: Places::new(downloads), counters }
    }

    /// Gives the socket and the client's address, if a link is what it came for.
    pub(super) async fn receive(
        self: Arc<Self>,
        stream: TcpStream,
        from: SocketAddr,
        place: Place,
    ) -> Option<(Box<Socket>, SocketAddr)> {
        self.counters.update(|stats| stats.handshakes_under_way += 1);
        let sequel = place.hold(timeout(HANDSHAKE_TIMEOUT, self.handshake(stream, from))).await;
        self.counters.update(|stats| stats.handshakes_under_way -= 1);
        match sequel {
            Some(Ok(Ok(Sequel::Link(socket, client)))) => return Some((socket, client)),
            Some(Ok(Ok(Sequel::Download(stream, response, place)))) => {
                place.hold(http1::respond(stream, response, false)).await;
            }
            Some(Ok(Ok(Sequel::Nothing))) => {}
            _ => self.counters.update(|stats| stats.failed_handshakes += 1),
        }
        None
    }

    async fn handshake(&self, stream: TcpStream, from: SocketAddr) -> io::Result<Sequel> {
        stream.set_nodelay(true)?;
        let mut first = [0];
        stream.peek(&mut first).await?;
        let is_encrypted = first == [tls::HANDSHAKE_RECORD];
        let mut stream: Stream = Box::new(stream);
        if is_encrypted {
            stream = Box::new(TlsStream::from(self.tls.accept(stream).await?));
        }
        let (head, rest) = match http1::read_request(&mut stream).await? {
            Ok(read) => read,
            Err(refusal) => return answer(stream, refusal, false).await,
        };
        let (client, request) = (self.client(&head, from), self.judge_origin(head));
        let is_head = request.is_head();
        if let Some(response) = self.turn_away(&request, is_encrypted) {
            return answer(stream, response, is_head).await;
        }
        if request.path() == SOCKET_PATH {
            return self.upgrade(stream, &request, rest, client).await;
        }
        drop(self.answers.wait_for(client.ip()).await);
        let site = self.settings.site.clone();
        let response = spawn_blocking(move || site.answer(&request)).await?;
        if is_head || matches!(response.body, Body::Small(_)) {
            return answer(stream, response, is_head).await;
        }
        match self.downloads.wait_for(client.ip()).await {
            Some(place) => Ok(Sequel::Download(stream, response, place)),
            None => {
                let busy = Response::text(503, "too many downloads are under way");
                self.refuse(stream, busy.header("retry-after", "5")).await
            }
        }
    }

    fn client(&self, head: &http::Request<()>, from: SocketAddr) -> SocketAddr {
        let header = head.headers().get_all("x-forwarded-for").iter().next_back();
        let header = header.filter(|_| self.settings.is_behind_proxy);
        let forwarded = header.and_then(|header| tcp::forwarded_for(header.as_bytes()));
        forwarded.map_or(from, |ip| SocketAddr::new(ip, from.port()))
    }

    fn judge_origin(&self, head: http::Request<()>) -> Request {
        let text = |name| head.headers().get(name).map(|it| it.to_str().unwrap_or_default());
        let is_origin_allowed =
            self.settings.origins.allows_request(text("origin"), text("host").unwrap_or_default());
        Request { head, is_origin_allowed }
    }

    fn turn_away(&self, request: &Request, is_encrypted: bool) -> Option<Response> {
        if !matches!(*request.head.method(), Method::GET | Method::HEAD) {
            return Some(Response::text(405, "only GET and HEAD").header("allow", "GET, HEAD"));
        }
        let WebSettings { certificates, is_behind_proxy, .. } = &self.settings;
        if is_encrypted || *is_behind_proxy || !certificates.is_from_files() {
            return None;
        }
        let host = request.header("host").and_then(|host| host.parse::<Authority>().ok());
        let target = request.head.uri().path_and_query().map_or("/", |target| target.as_str());
        Some(match host {
            Some(host) => Response::text(307, "use https")
                .header("location", &format!("https://{host}{target}"))
                .header("access-control-allow-origin", "*"),
            None => Response::text(400, "use https"),
        })
    }

    async fn upgrade(
        &self,
        mut stream: Stream,
        request: &Request,
        rest: Vec<u8>,
        client: SocketAddr,
    ) -> io::Result<Sequel> {
        let Ok(head) = create_response(&request.head) else {
            let refusal = Response::text(400, "this is a Retick relay's WebSocket");
            return answer(stream, refusal, request.is_head()).await;
        };
        if !request.is_origin_allowed {
            tracing::debug!(%client, origin = request.header("origin"), "origin not allowed");
            let refusal = Response::text(403, "this relay does not allow the page's origin");
            return self.refuse(stream, refusal).await;
        }
        stream.tcp().into_iter().for_each(tcp::keep_little_unsent);
        http1::write(&mut stream, &http1::encode_head(&head)?).await?;
        let config = Some(socket_config());
        let mut socket = Socket::from_partially_read(stream, rest, Role::Server, config).await;
        let opening = Frame::Opening(self.settings.certificates.key().fingerprint());
        socket.send(opening.to_message()).await.map_err(io::Error::other)?;
        Ok(Sequel::Link(Box::new(socket), client))
    }

    async fn refuse(&self, stream: Stream, refusal: Response) -> io::Result<Sequel> {
        self.counters.update(|stats| stats.refused_handshakes += 1);
        answer(stream, refusal, false).await
    }
}

async fn answer(stream: Stream, response: Response, is_head: bool) -> io::Result<Sequel> {
    http1::respond(stream, response, is_head).await.map(|()| Sequel::Nothing)
}
