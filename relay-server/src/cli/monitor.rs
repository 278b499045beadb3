//! Metrics, health and readiness over HTTP.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::future::ready;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{ALLOW, CONTENT_TYPE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use retick_transport::Address;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::http;
use super::signalling::Signalling;
use crate::RelayHandle;

/// Another pushes out the oldest, so that silent ones cannot lock a probe out.
const MAX_CONNECTIONS: usize = 64;
const MAX_HEADER_BYTES: usize = 16 << 10;
/// For a connection's whole life, which is one request.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(10);
/// Keeps a process that is out of file descriptors from spinning.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn bind(address: &Address) -> Result<(TcpListener, SocketAddr), String> {
    let bound = TcpListener::bind(address.to_string()).await;
    (bound.and_then(|listener| listener.local_addr().map(|local| (listener, local))))
        .map_err(|error| format!("cannot serve --metrics on TCP {address}: {error}"))
}

pub(super) async fn serve(
    listener: TcpListener,
    relay: RelayHandle,
    signalling: Option<Arc<Signalling>>,
) {
    let mut open = VecDeque::<JoinHandle<()>>::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(ACCEPT_RETRY_DELAY).await;
            continue;
        };
        open.retain(|task| !task.is_finished());
        if open.len() >= MAX_CONNECTIONS
            && let Some(oldest) = open.pop_front()
        {
            oldest.abort();
        }
        open.push_back(tokio::spawn(converse(stream, relay.clone(), signalling.clone())));
        tokio::task::yield_now().await;
    }
}

async fn converse(stream: TcpStream, relay: RelayHandle, signalling: Option<Arc<Signalling>>) {
    let service = service_fn(move |request| {
        ready(Ok::<_, Infallible>(answer(&request, &relay, signalling.as_deref())))
    });
    let connection = http1::Builder::new()
        .keep_alive(false)
        .half_close(true)
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    // What a stranger gets wrong is not worth a line in the log.
    let _ = timeout(CONNECTION_TIMEOUT, connection).await;
}

fn answer(
    request: &Request<Incoming>,
    relay: &RelayHandle,
    signalling: Option<&Signalling>,
) -> Response<Full<Bytes>> {
    let status = relay.status();
    let (code, text) = match request.uri().path() {
        _ if !matches!(*request.method(), Method::GET | Method::HEAD) => {
            (StatusCode::METHOD_NOT_ALLOWED, "only GET and HEAD\n")
        }
        "/metrics" => {
            let text =
                signalling.map(Signalling::metrics).unwrap_or_default() + relay.metrics().as_str();
            return respond(StatusCode::OK, OPEN_METRICS, text.into());
        }
        "/healthz" | "/health" | "/readyz" | "/ready" if !status.is_healthy => {
            (StatusCode::SERVICE_UNAVAILABLE, "unhealthy\n")
        }
        "/readyz" | "/ready" if status.is_draining => {
            (StatusCode::SERVICE_UNAVAILABLE, "draining\n")
        }
        "/healthz" | "/health" | "/readyz" | "/ready" => (StatusCode::OK, "ok\n"),
        _ => (StatusCode::NOT_FOUND, "there are /metrics, /healthz and /readyz\n"),
    };
    respond(code, "text/plain; charset=utf-8", text.into())
}

fn respond(code: StatusCode, kind: &str, body: Bytes) -> Response<Full<Bytes>> {
    let head = Response::builder().status(code).header(CONTENT_TYPE, kind);
    head.header(ALLOW, "GET, HEAD").body(Full::new(body)).expect("the headers are constants")
}

/// Asks the relay that was started with this `--metrics` whether it is healthy.
pub(super) async fn probe(address: &Address) -> Result<(), String> {
    let mut host = address.to_string();
    if let Ok(mut socket) = host.parse::<SocketAddr>()
        && socket.ip().is_unspecified()
    {
        let (v4, v6) = (Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into());
        socket.set_ip(if socket.is_ipv4() { v4 } else { v6 });
        host = socket.to_string();
    }
    http::request(&host, Method::GET, "/healthz", String::new()).await.map(drop)
}
