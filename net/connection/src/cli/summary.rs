use std::fmt;
use std::path::Path;

use retick::desync::Report;
use retick::{Game, Seat};
use serde::Serialize;

use crate::{ClientStats, Connection, Mode, SavedReport, Transport};

/// What a client prints when it leaves. It serializes as the object of `--json`, and displays as a
/// few lines for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    seat: Option<u8>,
    mode: &'static str,
    /// `None` in a match that has no relay.
    transport: Option<&'static str>,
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
    reports: Vec<ReportSummary>,
}

/// A desync report by its most telling finding, as `--json` gives it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReportSummary {
    tick: u64,
    entity: Option<String>,
    component: Option<String>,
    field: Option<String>,
    /// Where no value is known, these are the CRCs of the whole world.
    relay: Option<String>,
    client: Option<String>,
    /// If the report has several suspects, they are joined by commas.
    system: Option<String>,
    file: Option<String>,
    /// The peers whose values `relay` and `client` are.
    #[serde(skip_serializing_if = "Option::is_none")]
    peers: Option<[String; 2]>,
    #[serde(skip)]
    text: String,
}

impl Summary {
    /// The figures of `connection` so far.
    pub fn of<G: Game>(connection: &Connection<G>) -> Self {
        let stats = connection.stats();
        let mode = if stats.mode == Mode::Stream { "stream" } else { "lockstep" };
        let transport = connection.transport().map(Transport::name);
        Self { transport, ..Self::new(mode, &stats, connection.reports()) }
    }

    /// For a match of another kind, which `mode` names.
    #[doc(hidden)]
    pub fn new(mode: &'static str, stats: &ClientStats, reports: &[SavedReport]) -> Self {
        Self {
            seat: stats.seat.map(Seat::number),
            mode,
            transport: None,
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
            reports: (reports.iter())
                .map(|saved| ReportSummary {
                    peers: saved
                        .peers
                        .as_ref()
                        .map(|peers| peers.each_ref().map(ToString::to_string)),
                    text: saved.to_string(),
                    ..ReportSummary::of(&saved.report, saved.path.as_deref())
                })
                .collect(),
        }
    }
}

impl ReportSummary {
    /// The summary of `report`, which was saved at `path`.
    pub fn of(report: &Report, path: Option<&Path>) -> Self {
        let finding = report.findings.first();
        let [relay, client] = match finding.filter(|it| it.relay.is_some() || it.client.is_some()) {
            Some(finding) => [finding.relay.clone(), finding.client.clone()],
            None => [report.relay.crc, report.client.crc].map(|crc| Some(format!("{:08x}", crc?))),
        };
        let file = path.map(|path| path.display().to_string());
        let saved = file.as_ref().map_or(String::new(), |file| format!("\n  report saved: {file}"));
        Self {
            tick: report.tick.0,
            entity: finding.and_then(|finding| Some(finding.entity?.to_string())),
            component: finding.map(|finding| finding.component.clone()),
            field: finding.map(|finding| finding.field.clone()),
            relay,
            client,
            system: (!report.systems.is_empty()).then(|| report.systems.join(", ")),
            file,
            peers: None,
            text: format!("{report}{saved}"),
        }
    }
}

impl fmt::Display for ReportSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seat = self.seat.map_or("none (spectator)".to_owned(), |seat| seat.to_string());
        let Self { first_tick, last_tick, checked_ticks, rollbacks, max_rollback, .. } = self;
        writeln!(f, "seat           {seat}")?;
        writeln!(f, "mode           {}", self.mode)?;
        if let Some(transport) = self.transport {
            writeln!(f, "transport      {transport}")?;
        }
        writeln!(f, "ticks          {first_tick} to {last_tick}, {checked_ticks} checked")?;
        writeln!(f, "CRC            {}", self.crc)?;
        writeln!(f, "round trip     {:.1} ms", self.rtt_ms)?;
        writeln!(f, "rollbacks      {rollbacks}, the deepest {max_rollback}")?;
        writeln!(f, "late inputs    {}", self.late_inputs)?;
        writeln!(f, "stalled ticks  {}", self.stalled_ticks)?;
        write!(f, "desyncs        {}", self.desyncs)?;
        self.reports.iter().try_for_each(|report| write!(f, "\n\n{report}"))
    }
}
