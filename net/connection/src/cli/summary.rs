use std::fmt;

use retick::{Game, Seat};
use retick_protocol::Desync;
use serde::Serialize;

use crate::Connection;

/// What a client prints when it leaves. It serializes as the object of `--json`, and displays as a
/// few lines for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    seat: Option<u8>,
    mode: &'static str,
    first_tick: u64,
    last_tick: u64,
    crc: String,
    checked_ticks: u64,
    desyncs: u64,
    rollbacks: u64,
    max_rollback: u64,
    late_inputs: u64,
    stalled_ticks: u64,
    rtt_ms: f64,
    reports: Vec<Report>,
}

/// One desync. Where no field is named, the two values are the CRCs of the whole world.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct Report {
    tick: u64,
    entity: Option<String>,
    component: Option<String>,
    field: Option<String>,
    relay: String,
    client: String,
    system: Option<String>,
    file: Option<String>,
}

impl Summary {
    /// The figures of `connection` so far.
    pub fn of<G: Game>(connection: &Connection<G>) -> Self {
        let stats = connection.stats();
        Self {
            seat: stats.seat.map(Seat::number),
            mode: "lockstep",
            first_tick: stats.first_tick.0,
            last_tick: stats.last_tick.0,
            crc: format!("{:08x}", stats.crc),
            checked_ticks: stats.checked_ticks,
            desyncs: stats.desyncs,
            rollbacks: stats.rollbacks,
            max_rollback: stats.max_rollback,
            late_inputs: stats.late_inputs,
            stalled_ticks: stats.stalled_ticks,
            rtt_ms: (stats.rtt.as_secs_f64() * 1e4).round() / 10.0,
            reports: connection.desyncs().iter().map(Report::of).collect(),
        }
    }
}

impl Report {
    fn of(desync: &Desync) -> Self {
        Self {
            tick: desync.tick.0,
            entity: None,
            component: None,
            field: None,
            relay: format!("{:08x}", desync.relay_crc),
            client: format!("{:08x}", desync.client_crc),
            system: None,
            file: None,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seat = self.seat.map_or("none (spectator)".to_owned(), |seat| seat.to_string());
        let Self { first_tick, last_tick, checked_ticks, rollbacks, max_rollback, .. } = self;
        writeln!(f, "seat           {seat}")?;
        writeln!(f, "ticks          {first_tick} to {last_tick}, {checked_ticks} checked")?;
        writeln!(f, "CRC            {}", self.crc)?;
        writeln!(f, "round trip     {:.1} ms", self.rtt_ms)?;
        writeln!(f, "rollbacks      {rollbacks}, the deepest {max_rollback}")?;
        writeln!(f, "late inputs    {}", self.late_inputs)?;
        writeln!(f, "stalled ticks  {}", self.stalled_ticks)?;
        write!(f, "desyncs        {}", self.desyncs)?;
        self.reports.iter().try_for_each(|Report { tick, relay, client, .. }| {
            write!(f, "\n  at tick {tick}: relay {relay}, client {client}")
        })
    }
}
