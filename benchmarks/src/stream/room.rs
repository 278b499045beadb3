//! A relay's part in streaming, with clients whose acknowledgements take a round trip.

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::{Duration, Instant};

use retick::prelude::*;
use retick::stream::{Streamer, Viewer};

use super::scene::Scene;
use super::witness::Witness;
use crate::measure::median;

pub const TICKS_PER_SECOND: usize = retick_hunt::TICKS_PER_SECOND as usize;
/// 150 ms.
const ROUND_TRIP_TICKS: u64 = 9;
/// What the protocol fits into the three datagrams that an update may take.
const MAX_DATAGRAM_BYTES: usize = 2952;

pub struct Figures {
    /// The mean over all clients.
    pub bytes_per_second: f64,
    /// Of any client, in any 60 ticks in a row.
    pub most_bytes_in_a_second: usize,
    /// What a tick spends on stepping, observing and all updates, in the median second.
    pub micros: [f64; 3],
    /// The last two, shared among the clients.
    pub micros_per_client: f64,
    pub ordered_share: f64,
    pub longest_wait_ticks: usize,
}

#[derive(Default)]
struct Client {
    unacknowledged: VecDeque<Tick>,
    /// For each tick.
    bytes: Vec<usize>,
}

pub struct Room {
    scene: Scene,
    streamer: Streamer,
    clients: Vec<Client>,
    /// The first client's replica.
    witness: Witness,
    /// For each second.
    times: Vec<[Duration; 3]>,
    updates: u32,
    ordered_updates: u32,
}

impl Room {
    /// Streams to the first `clients` seats. Their first updates count for nothing.
    pub fn new(mut scene: Scene, clients: u8, budget: u32) -> Self {
        let mut streamer = Streamer::new(&mut scene.simulation).expect("the hunt can be streamed");
        let firsts = Vec::from_iter(Seat::all(clients).map(|seat| {
            streamer.open(seat.number().into(), Viewer::of([seat]), budget, &scene.simulation)
        }));
        Self {
            scene,
            streamer,
            clients: firsts.iter().map(|_| Client::default()).collect(),
            witness: Witness::new(Seat::new(0), &firsts[0]),
            times: Vec::new(),
            updates: 0,
            ordered_updates: 0,
        }
    }

    /// It is slow, and spoils the other timings.
    pub fn timing_waits(mut self) -> Self {
        self.witness.time_waits();
        self
    }

    pub fn world(&self) -> &World {
        self.scene.simulation.world()
    }

    pub fn play_a_second(&mut self) {
        let mut total = [Duration::ZERO; 3];
        for _ in 0..TICKS_PER_SECOND {
            total.iter_mut().zip(self.play_a_tick()).for_each(|(total, time)| *total += time);
        }
        self.times.push(total);
    }

    fn play_a_tick(&mut self) -> [Duration; 3] {
        let inputs = self.scene.inputs();
        let simulation = &mut self.scene.simulation;

        let started = Instant::now();
        simulation.step(&inputs);
        black_box(simulation.checksum());
        let stepped = Instant::now();
        self.streamer.observe(simulation);
        let observed = Instant::now();
        let (now, mut witnessed) = (simulation.tick(), None);
        for (id, client) in (0..).zip(&mut self.clients) {
            let has_returned = |sent: &mut Tick| *sent + ROUND_TRIP_TICKS <= now;
            if let Some(tick) = client.unacknowledged.pop_front_if(has_returned) {
                self.streamer.acknowledge(id, tick);
            }
            let update = self.streamer.update(id, MAX_DATAGRAM_BYTES);
            client.bytes.push(update.as_ref().map_or(0, |update| update.bytes.len()));
            let Some(update) = update else { continue };
            client.unacknowledged.push_back(now);
            self.updates += 1;
            self.ordered_updates += u32::from(update.is_ordered);
            if id == 0 {
                witnessed = Some(update.bytes);
            }
        }
        let times = [stepped - started, observed - stepped, observed.elapsed()];
        self.witness.check(witnessed.as_deref(), simulation);
        times
    }

    pub fn figures(&self) -> Figures {
        let micros = [0, 1, 2].map(|part| {
            let seconds = self.times.iter().map(|times| times[part].as_secs_f64());
            median(seconds.collect()) * 1e6 / TICKS_PER_SECOND as f64
        });
        let clients = self.clients.len() as f64;
        let bytes: usize = self.clients.iter().flat_map(|client| &client.bytes).sum();
        let seconds = self.clients.iter().flat_map(|client| client.bytes.windows(TICKS_PER_SECOND));
        Figures {
            bytes_per_second: bytes as f64 / clients / self.times.len() as f64,
            most_bytes_in_a_second: seconds.map(|second| second.iter().sum()).max().unwrap_or(0),
            micros,
            micros_per_client: (micros[1] + micros[2]) / clients,
            ordered_share: f64::from(self.ordered_updates) / f64::from(self.updates),
            longest_wait_ticks: self.witness.longest_wait_ticks() as usize,
        }
    }
}
