//! What `load` prints.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use retick::Game;
use retick_connection::{ClientStats, Mode};
use serde::Serialize;

use super::client::Client;
use super::crowd::Crowd;
use super::garbage::Answers;
use super::histogram::{Histogram, Percentiles};
use super::meter::{Flow, Traffic};

#[derive(Serialize)]
pub(super) struct Summary {
    rooms: usize,
    players: u8,
    clients: usize,
    predicting: bool,
    streamed: usize,
    seconds: f64,
    ticks: u64,
    checked_ticks: u64,
    pub(super) desyncs: u64,
    inputs_sent: u64,
    inputs_replaced: u64,
    replaced_percent: f64,
    stalled_ticks: u64,
    pub(super) disconnects: u64,
    disconnect_reasons: BTreeMap<String, u64>,
    ip: &'static str,
    sent: Rates,
    received: Rates,
    confirmation_ms: Percentiles,
    confirmation_ms_by_minute: Vec<Percentiles>,
    prediction_ms: Percentiles,
    own_correction_thousandths: Percentiles,
    remote_correction_thousandths: Percentiles,
    garbage: Vec<GarbageLine>,
}

/// One direction, for one client: the mean of all, but for the highest.
#[derive(Serialize)]
struct Rates {
    bytes_per_second: f64,
    max_bytes_per_second: f64,
    udp_payload_bytes_per_second: f64,
    packets_per_second: f64,
    datagram_bytes: f64,
}

#[derive(Serialize)]
struct GarbageLine {
    kind: String,
    answers: BTreeMap<String, u64>,
}

impl Summary {
    /// `at_start` is each client's traffic `elapsed` ago.
    pub(super) fn of<G: Game>(
        crowd: &Crowd<'_, G>,
        at_start: &[Traffic],
        elapsed: Duration,
        is_ipv6: bool,
    ) -> Self {
        let stats = Vec::from_iter(crowd.clients.iter().map(Client::stats));
        let sum = |figure: fn(&ClientStats) -> u64| stats.iter().map(figure).sum::<u64>();
        let ticks = |stats: &ClientStats| stats.last_tick.saturating_since(stats.first_tick);
        let checkers = Vec::from_iter(crowd.rooms().map(|room| room[0].stats()));
        let mut disconnect_reasons = BTreeMap::new();
        for error in crowd.clients.iter().filter_map(Client::failure) {
            *disconnect_reasons.entry(error.to_string()).or_default() += 1;
        }
        let traffic = Vec::from_iter(crowd.clients.iter().map(|client| client.meter.traffic()));
        let rates = |way: fn(&Traffic) -> Flow| {
            let flows = traffic.iter().zip(at_start).map(|(now, then)| way(now).since(way(then)));
            Rates::of(&Vec::from_iter(flows), elapsed, is_ipv6)
        };
        let inputs_replaced = sum(|stats| stats.late_inputs);
        let (samples, minutes) = (&crowd.samples, &crowd.samples.confirmation_by_minute);
        Self {
            rooms: checkers.len(),
            players: crowd.plan.players,
            clients: stats.len(),
            predicting: crowd.plan.all_predict,
            streamed: stats.iter().filter(|stats| stats.mode == Mode::Stream).count(),
            seconds: rounded(elapsed.as_secs_f64(), 1),
            ticks: checkers.iter().map(ticks).sum(),
            checked_ticks: checkers.iter().map(|stats| stats.checked_ticks).sum(),
            desyncs: sum(|stats| stats.desyncs),
            inputs_sent: sum(|stats| stats.inputs_sent),
            inputs_replaced,
            replaced_percent: rounded(100.0 * inputs_replaced as f64 / sum(ticks).max(1) as f64, 3),
            stalled_ticks: sum(|stats| stats.stalled_ticks),
            disconnects: disconnect_reasons.values().sum(),
            disconnect_reasons,
            ip: if is_ipv6 { "IPv6" } else { "IPv4" },
            sent: rates(|traffic| traffic.sent),
            received: rates(|traffic| traffic.received),
            confirmation_ms: Histogram::merged(minutes).percentiles(),
            confirmation_ms_by_minute: minutes.iter().map(Histogram::percentiles).collect(),
            prediction_ms: samples.prediction.percentiles(),
            own_correction_thousandths: samples.own_correction.percentiles(),
            remote_correction_thousandths: samples.remote_correction.percentiles(),
            garbage: Vec::new(),
        }
    }

    pub(super) fn with_garbage(self, Answers(kinds): Answers) -> Self {
        let lines = kinds.into_iter().map(|(kind, answers)| GarbageLine { kind, answers });
        Self { garbage: lines.collect(), ..self }
    }
}

impl Rates {
    fn of(flows: &[Flow], elapsed: Duration, is_ipv6: bool) -> Self {
        let seconds = elapsed.as_secs_f64().max(f64::EPSILON);
        let sum = |figure: &dyn Fn(&Flow) -> u64| flows.iter().map(figure).sum::<u64>() as f64;
        let mean = |figure| sum(figure) / flows.len() as f64 / seconds;
        let bytes = |flow: &Flow| flow.bytes_with_headers(is_ipv6);
        let datagrams = sum(&|flow| flow.datagrams).max(1.0);
        let most = flows.iter().map(bytes).max().unwrap_or(0);
        Self {
            bytes_per_second: mean(&bytes).round(),
            max_bytes_per_second: (most as f64 / seconds).round(),
            udp_payload_bytes_per_second: mean(&|flow| flow.udp_payload_bytes).round(),
            packets_per_second: rounded(mean(&|flow| flow.packets), 1),
            datagram_bytes: rounded(sum(&|flow| flow.datagram_bytes) / datagrams, 1),
        }
    }
}

fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    (value * scale).round() / scale
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rooms, players, seconds, ticks, checked_ticks, ip, .. } = self;
        let Self { inputs_sent, inputs_replaced, replaced_percent, .. } = self;
        writeln!(f, "rooms          {rooms} of {players} players, for {seconds} s")?;
        if self.streamed > 0 {
            writeln!(f, "streamed       {} of {} clients", self.streamed, self.clients)?;
        }
        writeln!(f, "ticks          {ticks}, {checked_ticks} checked")?;
        writeln!(f, "desyncs        {}", self.desyncs)?;
        write!(f, "inputs         {inputs_sent} sent, ")?;
        writeln!(f, "{inputs_replaced} replaced ({replaced_percent:.2}%)")?;
        writeln!(f, "stalled ticks  {}", self.stalled_ticks)?;
        writeln!(f, "disconnects    {}", self.disconnects)?;
        for (reason, times) in &self.disconnect_reasons {
            writeln!(f, "  {times} x {reason}")?;
        }
        writeln!(f, "\neach client, with UDP and {ip} headers")?;
        write!(f, "  sends        {}\n  receives     {}", self.sent, self.received)?;
        write_heading(f, "input to confirmation, in ms")?;
        write_percentiles(f, "overall", self.confirmation_ms)?;
        if let minutes @ [_, _, ..] = &self.confirmation_ms_by_minute[..] {
            for (number, &minute) in (1..).zip(minutes) {
                write_percentiles(f, &format!("minute {number}"), minute)?;
            }
        }
        if self.predicting {
            write_heading(f, "input to its predicted tick, in ms")?;
            write_percentiles(f, "overall", self.prediction_ms)?;
        }
        let (own, remote) = (self.own_correction_thousandths, self.remote_correction_thousandths);
        if own.samples + remote.samples > 0 {
            write_heading(f, "corrections, in thousandths of the game's unit")?;
            for (label, distances) in [("own player", own), ("the others", remote)] {
                write_percentiles(f, label, distances)?;
                write!(f, "   of {}", distances.samples)?;
            }
        }
        if !self.garbage.is_empty() {
            f.write_str("\n\ngarbage, and the relay's answers")?;
        }
        for GarbageLine { kind, answers } in &self.garbage {
            let answers = answers.iter().map(|(answer, times)| format!("{times} x {answer}"));
            write!(f, "\n  {kind:41}{}", Vec::from_iter(answers).join("; "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Rates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [mean, most] = [self.bytes_per_second, self.max_bytes_per_second].map(|it| it / 1000.0);
        write!(f, "{mean:.2} kB/s (at most {most:.2}), in {:.1} packets/s", self.packets_per_second)
    }
}

fn write_heading(f: &mut fmt::Formatter<'_>, title: &str) -> fmt::Result {
    write!(f, "\n\n{title}\n{:15}   p50   p90   p99   max", "")
}

fn write_percentiles(f: &mut fmt::Formatter<'_>, label: &str, of: Percentiles) -> fmt::Result {
    write!(f, "\n  {label:13}")?;
    [of.p50, of.p90, of.p99, of.max].into_iter().try_for_each(|value| match value {
        Some(value) => write!(f, "{value:>6}"),
        None => write!(f, "{:>6}", "-"),
    })
}
