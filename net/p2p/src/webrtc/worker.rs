//! The thread that runs matchbox's message loop.

use std::net::{Ipv4Addr, UdpSocket};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use futures_channel::oneshot;
use futures_lite::future;
use matchbox_socket::{PeerId, WebRtcSocket};

use super::WebRtcOptions;
use super::signaller::Signaller;

/// How long a packet is given to pass through matchbox's queues.
const FLUSH_TIME: Duration = Duration::from_millis(100);
const MDNS_GROUP: Ipv4Addr = Ipv4Addr::new(224, 0, 0, 251);

pub(super) enum Event {
    Admitted(Box<WebRtcSocket>),
    Introduced { id: PeerId, was_there_first: bool },
    LeftRoom(PeerId),
    SignallingLost(String),
    Failed(String),
}

/// Dropping it ends the thread.
pub(super) struct Worker {
    events: Receiver<Event>,
    /// Dropping the sender tells the thread to stop.
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
    last_sent: Option<Instant>,
}

impl Worker {
    pub(super) fn start(options: WebRtcOptions) -> Self {
        let (sender, events) = mpsc::channel();
        let (stop, stopped) = oneshot::channel();
        let own = sender.clone();
        let spawned = thread::Builder::new().name("retick-webrtc".to_owned()).spawn(move || {
            if let Err(why) = run(&options, &own, stopped) {
                let _ = own.send(Event::Failed(why));
            }
        });
        let spawned = spawned.inspect_err(|error| {
            let _ = sender.send(Event::Failed(format!("cannot start a thread: {error}")));
        });
        Self { events, running: spawned.ok().map(|thread| (stop, thread)), last_sent: None }
    }

    pub(super) fn next_event(&self) -> Option<Event> {
        self.events.try_recv().ok()
    }

    pub(super) fn note_sent(&mut self) {
        self.last_sent = Some(Instant::now());
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some(sent) = self.last_sent {
            thread::sleep(FLUSH_TIME.saturating_sub(sent.elapsed()));
        }
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn run(
    options: &WebRtcOptions,
    events: &Sender<Event>,
    stopped: oneshot::Receiver<()>,
) -> Result<(), String> {
    let stopped = async {
        let _ = stopped.await;
        Ok(())
    };
    let served = || future::block_on(future::or(stopped, serve(options, events)));
    // matchbox unwraps what WebRTC returns.
    catch_unwind(AssertUnwindSafe(served)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        Err(format!("WebRTC failed: {}", text.unwrap_or("it did not say why")))
    })
}

async fn serve(options: &WebRtcOptions, events: &Sender<Event>) -> Result<(), String> {
    let signaller = Signaller::join(options, events.clone()).await?;
    check_multicast()?;
    let (socket, message_loop) = WebRtcSocket::builder(options.url())
        .ice_server(options.ice_servers())
        .signaller_builder(Arc::new(signaller.hand_over()))
        .add_unreliable_channel()
        .build();
    let _ = events.send(Event::Admitted(Box::new(socket)));
    // It ends by itself only after the signaller has reported its loss.
    let _ = message_loop.await;
    Ok(())
}

/// WebRTC joins this group for each peer, and matchbox would panic then if it cannot.
fn check_multicast() -> Result<(), String> {
    let any = Ipv4Addr::UNSPECIFIED;
    let joined = UdpSocket::bind((any, 0)).and_then(|it| it.join_multicast_v4(&MDNS_GROUP, &any));
    joined.map_err(|error| {
        format!(
            "this machine has no network that WebRTC can use: it needs an interface with an IPv4 \
             default route, even between peers on one machine ({error})"
        )
    })
}
