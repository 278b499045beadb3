//! The REST API of Agones's SDK server, as its `sdk.proto` and `beta.proto` map it.

use hyper::Method;
use retick_transport::Address;
use serde_json::{Value, json};

use crate::cli::http;

const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
const ROOMS_COUNTER: &str = "/v1beta1/counters/rooms";
/// Agones changes it with each allocation, even of a GameServer that is already allocated.
const LAST_ALLOCATED: &str = "agones.dev/last-allocated";
/// The port that players use, where a GameServer has several.
const PORT_NAME: &str = "default";

#[derive(Clone)]
pub(in crate::cli) struct Sidecar {
    host: String,
}

pub(super) struct GameServer {
    pub(super) state: String,
    pub(super) last_allocated: String,
    /// `None` until Agones has placed it.
    pub(super) address: Option<Address>,
}

#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub(super) count: i64,
    pub(super) capacity: i64,
}

impl Sidecar {
    pub(in crate::cli) fn from_environment() -> Result<Self, String> {
        let text = std::env::var(PORT_VARIABLE).map_err(|_| {
            format!("--agones needs {PORT_VARIABLE}, which Agones sets in a GameServer's pod")
        })?;
        let port = text.trim().parse::<u16>().ok().filter(|&port| port != 0);
        let port =
            port.ok_or_else(|| format!("bad value {text:?} for {PORT_VARIABLE}: no port"))?;
        Ok(Self { host: format!("127.0.0.1:{port}") })
    }

    /// One of `ready`, `allocate`, `health` and `shutdown`. The empty object is required.
    pub(super) async fn post(&self, call: &str) -> Result<(), String> {
        self.send(Method::POST, &format!("/{call}"), json!({})).await
    }

    /// `kind` is `label` or `annotation`. Agones puts `agones.dev/sdk-` before the key.
    pub(super) async fn publish(&self, kind: &str, key: &str, value: &str) -> Result<(), String> {
        let pair = json!({ "key": key, "value": value });
        self.send(Method::PUT, &format!("/metadata/{kind}"), pair).await
    }

    pub(super) async fn game_server(&self) -> Result<GameServer, String> {
        let server = self.get("/gameserver").await?;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Ok(GameServer {
            state: text(&server["status"]["state"]),
            last_allocated: text(&server["object_meta"]["annotations"][LAST_ALLOCATED]),
            address: address(&server["status"]),
        })
    }

    /// Unlike the GameServer's copy, this includes changes that the sidecar has yet to pass on.
    pub(super) async fn rooms(&self) -> Result<Counter, String> {
        let counter = self.get(ROOMS_COUNTER).await?;
        Ok(Counter { count: integer(&counter["count"]), capacity: integer(&counter["capacity"]) })
    }

    pub(super) async fn set_room_capacity(&self, capacity: i64) -> Result<(), String> {
        self.send(Method::PATCH, ROOMS_COUNTER, json!({ "capacity": capacity.to_string() })).await
    }

    /// A difference, so that an allocation made meanwhile is not overwritten. It must not be 0.
    pub(super) async fn add_rooms(&self, change: i64) -> Result<(), String> {
        self.send(Method::PATCH, ROOMS_COUNTER, json!({ "countDiff": change.to_string() })).await
    }

    async fn get(&self, path: &str) -> Result<Value, String> {
        let body = http::request(&self.host, Method::GET, path, String::new()).await?;
        serde_json::from_slice(&body).map_err(|error| format!("GET {path} gave no JSON: {error}"))
    }

    async fn send(&self, method: Method, path: &str, body: Value) -> Result<(), String> {
        http::request(&self.host, method, path, body.to_string()).await.map(drop)
    }
}

/// Protobuf's JSON writes a 64-bit integer as a string, and may leave out a zero.
fn integer(value: &Value) -> i64 {
    value.as_i64().or_else(|| value.as_str()?.parse().ok()).unwrap_or(0)
}

fn address(status: &Value) -> Option<Address> {
    let (host, ports) = (status["address"].as_str()?, status["ports"].as_array()?);
    let port = ports.iter().find(|port| port["name"] == PORT_NAME).or(ports.first())?;
    let port = u16::try_from(integer(&port["port"])).ok().filter(|&port| port != 0)?;
    let text =
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    text.parse().ok()
}
