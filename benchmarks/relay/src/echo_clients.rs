//! One run of the echo server, under clients on the same transport as the relay's were.

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use retick_transport::quic::{QuicConnector, Trust};
use retick_transport::{Connector, Link, LinkStats};

use crate::echo_server::request;
use crate::process::Process;
use crate::traffic::{Flow, Traffic};
use crate::{Outcome, PLAYERS};

const WARM_UP: Duration = Duration::from_secs(1);
/// A first guess at what QUIC adds to a datagram. The warm-up corrects it.
const OVERHEAD_BYTES: f64 = 28.0;

pub struct EchoRun {
    pub cores: f64,
    pub traffic: Traffic,
}

struct Clients {
    links: Vec<Box<dyn Link>>,
    wanted: Traffic,
    /// The sizes of the datagrams, up and down.
    datagram_bytes: [f64; 2],
}

pub fn measure(rooms: u32, seconds: u32, wanted: Traffic) -> Outcome<EchoRun> {
    let mut server = Process::start(Command::new(std::env::current_exe()?).arg("--echo-server"))?;
    let connector = QuicConnector::new(server.listening_address()?.parse()?, Trust::AnyKey);
    let links =
        (0..rooms * PLAYERS).map(|_| connector.connect().wait()).collect::<Result<_, _>>()?;
    let datagram_bytes = [wanted.up, wanted.down].map(|flow| flow.packet_bytes - OVERHEAD_BYTES);
    let mut clients = Clients { links, wanted, datagram_bytes };

    // The handshakes' last packets would spoil the correction.
    clients.send_for(WARM_UP / 2)?;
    let trial = clients.send_for(WARM_UP)?;
    clients.datagram_bytes[0] += wanted.up.packet_bytes - trial.up.packet_bytes;
    clients.datagram_bytes[1] += wanted.down.packet_bytes - trial.down.packet_bytes;

    let first = server.cpu()?;
    let traffic = clients.send_for(Duration::from_secs(seconds.into()))?;
    Ok(EchoRun { cores: server.cpu()?.cores_since(&first), traffic })
}

impl Clients {
    /// Rooms take turns, evenly spread, and a room's players send together. Gives what was carried.
    fn send_for(&mut self, time: Duration) -> Outcome<Traffic> {
        let Traffic { up, down } = self.wanted;
        let [up_bytes, down_bytes] = self.datagram_bytes.map(f64::round);
        let rooms = self.links.len() / PLAYERS as usize;
        let gap = Duration::from_secs_f64(1.0 / up.packets_per_second / rooms as f64);
        let answers_by = |round: u32| {
            (f64::from(round) * down.packets_per_second / up.packets_per_second).round()
        };
        let (before, start) = (self.totals(), Instant::now());
        let (mut due, mut round) = (start, 0);
        while due < start + time {
            let answers = answers_by(round + 1) - answers_by(round);
            let request = request(up_bytes as usize, answers as u8, down_bytes as u16);
            for room in self.links.chunks_mut(PLAYERS as usize) {
                thread::sleep(due.saturating_duration_since(Instant::now()));
                due += gap;
                for link in room {
                    link.send_datagram(&request)?;
                    while link.receive()?.is_some() {}
                }
            }
            round += 1;
        }
        let (after, client_seconds) =
            (self.totals(), start.elapsed().as_secs_f64() * self.links.len() as f64);
        let rate = |at: usize| (after[at] - before[at]) as f64 / client_seconds;
        Ok(Traffic { up: Flow::new(rate(0), rate(1)), down: Flow::new(rate(2), rate(3)) })
    }

    /// Packets and bytes sent, then packets and bytes received.
    fn totals(&self) -> [u64; 4] {
        self.links.iter().fold([0; 4], |sum, link| {
            let LinkStats { sent_packets, sent_bytes, received_packets, received_bytes, .. } =
                link.stats();
            [
                sum[0] + sent_packets,
                sum[1] + sent_bytes,
                sum[2] + received_packets,
                sum[3] + received_bytes,
            ]
        })
    }
}
