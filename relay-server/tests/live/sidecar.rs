//! A stand-in for Agones's SDK server, with the routes and checks of its published REST API.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::{Value, json};

use crate::process::eventually;

#[derive(Debug, Default)]
pub(crate) struct GameServer {
    /// Until then it hangs up on every request.
    pub(crate) is_up: bool,
    pub(crate) state: &'static str,
    pub(crate) labels: BTreeMap<String, String>,
    pub(crate) annotations: BTreeMap<String, String>,
    /// The count and the capacity of `rooms`, if the Fleet declares it.
    pub(crate) counter: Option<(i64, i64)>,
    pub(crate) health_pings: u32,
    /// The changes of state that the relay asked for.
    pub(crate) calls: Vec<String>,
    pub(crate) rejected: Vec<String>,
    allocations: u32,
}

impl GameServer {
    /// As an allocation through the Kubernetes API, or the SDK's own.
    pub(crate) fn allocate(&mut self) {
        self.state = "Allocated";
        self.allocations += 1;
        self.annotations.insert("agones.dev/last-allocated".into(), self.allocations.to_string());
    }

    fn handle(&mut self, method: &str, path: &str, body: &[u8]) -> Result<Value, u16> {
        let object = || serde_json::from_slice(body).ok().filter(Value::is_object).ok_or(400_u16);
        match (method, path) {
            ("GET", "/gameserver") => return Ok(self.describe()),
            ("GET", "/v1beta1/counters/rooms") => return self.describe_counter(),
            ("PATCH", "/v1beta1/counters/rooms") => return self.update_counter(&object()?),
            ("PUT", "/metadata/label") => {
                let (key, value) = pair(&object()?)?;
                if !is_name(&value) {
                    return Err(400);
                }
                self.labels.insert(key, value);
            }
            ("PUT", "/metadata/annotation") => self.annotations.extend([pair(&object()?)?]),
            ("POST", "/health") => self.health_pings += object().map(|_| 1)?,
            ("POST", "/ready" | "/allocate" | "/shutdown") => {
                object()?;
                self.calls.push(path.to_owned());
                match path {
                    "/ready" => self.state = "Ready",
                    "/allocate" => self.allocate(),
                    _ => self.state = "Shutdown",
                }
            }
            _ => return Err(404),
        }
        Ok(json!({}))
    }

    fn describe(&self) -> Value {
        let ports = json!([{ "name": "other", "port": 7001 }, { "name": "default", "port": 7777 }]);
        json!({
            "object_meta": { "name": "relay", "labels": self.labels, "annotations": self.annotations },
            "status": { "state": self.state, "address": "203.0.113.7", "ports": ports },
        })
    }

    fn describe_counter(&self) -> Result<Value, u16> {
        let (count, capacity) = self.counter.ok_or(404_u16)?;
        Ok(json!({ "name": "rooms", "count": count.to_string(), "capacity": capacity.to_string() }))
    }

    fn update_counter(&mut self, update: &Value) -> Result<Value, u16> {
        let (count, capacity) = self.counter.ok_or(404_u16)?;
        let field = |name: &str| update[name].as_str().and_then(|text| text.parse::<i64>().ok());
        let (count, capacity) = match (field("count"), field("capacity"), field("countDiff")) {
            (Some(count), None, None) => (count, capacity),
            (None, Some(capacity), None) => (count.min(capacity), capacity),
            (None, None, Some(change)) if change != 0 => (count + change, capacity),
            _ => return Err(400),
        };
        if !(0..=capacity).contains(&count) {
            return Err(400);
        }
        self.counter = Some((count, capacity));
        self.describe_counter()
    }
}

fn pair(body: &Value) -> Result<(String, String), u16> {
    let key = body["key"].as_str().map(|key| format!("sdk-{key}")).filter(|key| is_name(key));
    let key = key.map(|key| format!("agones.dev/{key}"));
    key.zip(body["value"].as_str().map(str::to_owned)).ok_or(400)
}

/// Kubernetes's rule for a key's name and a label's value.
fn is_name(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && (text.starts_with(is_plain) && text.ends_with(is_plain))
        && text.chars().all(|c| is_plain(c) || "-_.".contains(c))
}

pub(crate) struct Sidecar {
    pub(crate) port: u16,
    server: Arc<Mutex<GameServer>>,
}

impl Sidecar {
    pub(crate) fn start(is_up: bool, counter: Option<(i64, i64)>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = GameServer { is_up, counter, state: "Scheduled", ..GameServer::default() };
        let server = Arc::new(Mutex::new(server));
        let shared = Arc::downgrade(&server);
        thread::spawn(move || {
            while let (Ok((stream, _)), Some(server)) = (listener.accept(), shared.upgrade()) {
                serve(&stream, &server);
            }
        });
        Self { port, server }
    }

    pub(crate) fn server(&self) -> MutexGuard<'_, GameServer> {
        self.server.lock().unwrap()
    }

    #[track_caller]
    pub(crate) fn await_that(&self, condition: impl Fn(&GameServer) -> bool) {
        assert!(eventually(|| condition(&self.server())), "{:?}", self.server());
    }
}

fn serve(mut stream: &TcpStream, server: &Mutex<GameServer>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let mut body = vec![0; header("content-length: ").map_or(0, |text| text.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    let [method, path, _] = head.first()?.split(' ').collect::<Vec<_>>()[..] else { return None };

    let mut server = server.lock().unwrap();
    server.is_up.then_some(())?;
    let outcome = header("host: ").ok_or(400).and_then(|_| server.handle(method, path, &body));
    if outcome.is_err() {
        server.rejected.push(format!("{method} {path} {}", String::from_utf8_lossy(&body)));
    }
    let (code, body) = outcome.map_or_else(|code| (code, json!({})), |body| (200, body));
    let length = body.to_string().len();
    write!(stream, "HTTP/1.1 {code} -\r\nContent-Length: {length}\r\n\r\n{body}").ok()
}
