//! One HTTP request to a server on this machine.

use std::error::Error;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Bytes;
use hyper::client::conn::http1;
use hyper::header::{CONTENT_TYPE, HOST};
use hyper::{Method, Request};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

const TIMEOUT: Duration = Duration::from_secs(3);
const MAX_ANSWER_BYTES: usize = 2 << 20;
const MAX_QUOTED_CHARS: usize = 200;

/// The body of a successful answer. `json` is the request's body, or empty.
pub(super) async fn request(
    host: &str,
    method: Method,
    path: &str,
    json: String,
) -> Result<Bytes, String> {
    let what = format!("{method} http://{host}{path}");
    match tokio::time::timeout(TIMEOUT, exchange(host, method, path, json)).await {
        Ok(outcome) => outcome.map_err(|error| format!("{what}: {error}")),
        Err(_) => Err(format!("{what}: no answer within {TIMEOUT:?}")),
    }
}

async fn exchange(
    host: &str,
    method: Method,
    path: &str,
    json: String,
) -> Result<Bytes, Box<dyn Error + Send + Sync>> {
    let request = Request::builder()
        .method(method)
        .uri(path)
        .header(HOST, host)
        .header(CONTENT_TYPE, "application/json")
        .body(Full::new(Bytes::from(json)))?;
    let stream = TokioIo::new(TcpStream::connect(host).await?);
    let (mut sender, connection) = http1::handshake(stream).await?;
    // The connection ends once the answer is read, because `sender` is gone by then.
    let answer = async move {
        let (head, body) = sender.send_request(request).await?.into_parts();
        let body = Limited::new(body, MAX_ANSWER_BYTES).collect().await?.to_bytes();
        if head.status.is_success() {
            return Ok(body);
        }
        let text: String = String::from_utf8_lossy(&body).chars().take(MAX_QUOTED_CHARS).collect();
        Err(format!("{} {:?}", head.status, text.trim()).into())
    };
    tokio::join!(answer, connection).0
}
