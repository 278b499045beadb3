//! A small game, and a way to a relay that can be cut.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::{Duration, Instant};

use retick::Loadouts;
use retick::prelude::*;
use retick_connection::{ClientOptions, Connection, ConnectionThread, RoomRequest, guest};
use retick_relay::{Relay, RelayOptions};
use retick_transport::memory::MemoryConnector;
use retick_transport::{
    CloseCode, Closed, ConnectError, Connecting, Connector, Fingerprint, Link, LinkStats,
    PeerAddress, Received, SendError,
};

pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

#[derive(State, Clone, Debug, Default, PartialEq)]
pub(crate) struct Button {
    pub(crate) held: bool,
    pub(crate) pressed: bool,
}

impl Input for Button {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { held: previous.held, pressed: false }
    }

    fn latch(&mut self, newer: Self) {
        *self = Self { held: newer.held, pressed: self.pressed || newer.pressed };
    }
}

/// What seat 0 has done, and how often the others have pressed.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) presses: u32,
    pub(crate) held_ticks: u32,
    pub(crate) other_presses: u32,
    ticks: u64,
    round_ticks: u8,
}

thread_local! {
    /// Makes the game go wrong at this tick, on this thread alone.
    pub(crate) static FAULT: Cell<Option<u64>> = const { Cell::new(None) };
}

system! {
    Count {
        query! {
            fn count(inputs: Res<Inputs<Button>>, tally: &mut ResMut<Tally>) {
                let button = inputs.get(Seat::new(0));
                tally.presses += u32::from(button.pressed);
                tally.held_ticks += u32::from(button.held);
                for (seat, button) in inputs.occupied() {
                    tally.other_presses += u32::from(button.pressed && seat.number() > 0);
                }
                tally.ticks += 1;
                tally.presses += u32::from(FAULT.get() == Some(tally.ticks));
            }
        }
    }
}

pub(crate) const MAX_STAKE: u8 = 9;

/// A round lasts as many ticks as its config says, or by default for ever. The loadouts are stakes,
/// which the outcome names. Its bot panics.
pub(crate) struct Clicker;

impl Game for Clicker {
    const NAME: &'static str = "clicker";

    type Input = Button;
    type Config = u8;
    type Loadout = u8;
    type Event = ();
    type Outcome = String;

    fn register(&self, world: &mut World) {
        world.add_system::<Count>();
    }

    fn sanitize_config(&self, ticks: u8) -> u8 {
        ticks.min(20)
    }

    fn sanitize_loadout(&self, stake: u8) -> u8 {
        stake.min(MAX_STAKE)
    }

    fn setup(&self, world: &mut World, setup: &Setup<u8>) {
        world.set_resource(Tally { round_ticks: setup.config, ..Tally::default() });
    }

    fn outcome(&self, world: &World) -> Option<String> {
        world
            .resource::<Tally>()
            .filter(|it| (1..=it.ticks).contains(&u64::from(it.round_ticks)))?;
        let stakes = world.resource::<Loadouts<u8>>()?;
        let [first, second] = [0, 1].map(|seat| stakes.get(Seat::new(seat)));
        Some(format!("{first} to {second}"))
    }

    fn bot(&self, _: &World, _: Seat, _: &mut Rng) -> Button {
        panic!("the bot is broken")
    }
}

pub(crate) fn relay() -> Relay {
    Relay::start(Clicker, RelayOptions::in_memory()).unwrap()
}

pub(crate) fn player(
    connector: impl Connector + 'static,
    seats: u8,
    adjust: impl FnOnce(ClientOptions) -> ClientOptions,
) -> Connection<Clicker> {
    let (name, key) = guest().unwrap();
    let options = ClientOptions::new(name).room(RoomRequest::default().seats(seats));
    Connection::new(Arc::new(Clicker), connector, key, adjust(options)).unwrap()
}

#[track_caller]
pub(crate) fn wait_until<G: Game>(
    thread: &ConnectionThread<G>,
    done: impl Fn(&Connection<G>) -> bool,
) {
    let start = Instant::now();
    while !done(&thread.lock()) {
        assert!(start.elapsed() < PATIENCE, "still {}", thread.status());
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Leads to one relay, to another, or nowhere.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cable {
    target: Arc<Mutex<Option<MemoryConnector>>>,
    cuts: Arc<AtomicUsize>,
    attempts: Arc<AtomicUsize>,
}

impl Cable {
    pub(crate) fn to(relay: &Relay) -> Self {
        let cable = Self::default();
        cable.plug(relay);
        cable
    }

    pub(crate) fn plug(&self, relay: &Relay) {
        *self.target.lock().unwrap() = Some(relay.connector());
    }

    pub(crate) fn cut(&self) {
        *self.target.lock().unwrap() = None;
        self.cuts.fetch_add(1, Ordering::SeqCst);
    }

    pub(crate) fn attempts(&self) -> usize {
        self.attempts.load(Ordering::SeqCst)
    }
}

impl Connector for Cable {
    fn connect(&self) -> Connecting {
        self.attempts.fetch_add(1, Ordering::SeqCst);
        let target = self.target.lock().unwrap().clone().ok_or(ConnectError::Refused);
        let link = target.and_then(|target| target.connect().wait()).map(|link| {
            let (cuts, made_after) = (self.cuts.clone(), self.cuts.load(Ordering::SeqCst));
            Box::new(Fragile { link, cuts, made_after }) as Box<dyn Link>
        });
        Connecting::new(std::future::ready(link))
    }
}

#[derive(Debug)]
struct Fragile {
    link: Box<dyn Link>,
    cuts: Arc<AtomicUsize>,
    made_after: usize,
}

impl Link for Fragile {
    fn receive(&mut self) -> Result<Option<Received>, Closed> {
        match self.cuts.load(Ordering::SeqCst) == self.made_after {
            true => self.link.receive(),
            false => Err(Closed::Failed("the cable was cut".into())),
        }
    }

    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError> {
        self.link.send_datagram(datagram)
    }

    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError> {
        self.link.send_message(message)
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.link.close(code, text);
    }

    fn is_finished(&self) -> bool {
        self.link.is_finished()
    }

    fn set_waker(&mut self, waker: Waker) {
        self.link.set_waker(waker);
    }

    fn peer_address(&self) -> PeerAddress {
        self.link.peer_address()
    }

    fn relay_fingerprint(&self) -> Fingerprint {
        self.link.relay_fingerprint()
    }

    fn stats(&self) -> LinkStats {
        self.link.stats()
    }
}
