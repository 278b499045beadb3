//! What each line says, and when it is bad news.

use std::time::Duration;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::LastDesync;
use super::recent::Recent;
use crate::{ConnectionState, Mode, NetworkStats, SessionStatus, Timeline};

/// Each pair is where a figure becomes poor, and where it becomes bad.
const PING_MS: [f32; 2] = [120.0, 250.0];
const JITTER_MS: [f32; 2] = [15.0, 40.0];
const LOSS_PERCENT: [f32; 2] = [2.0, 10.0];
const ROLLBACK_TICKS: [f32; 2] = [10.0, 20.0];
/// The share of a tick's time that the relay needs to run it.
const RELAY_LOAD: [f32; 2] = [0.5, 1.0];
const MAX_NOTE_CHARS: usize = 240;

#[derive(SystemParam)]
pub(super) struct Figures<'w> {
    status: Res<'w, SessionStatus>,
    stats: Res<'w, NetworkStats>,
    timeline: Option<Res<'w, Timeline>>,
    recent: Res<'w, Recent>,
    desync: Res<'w, LastDesync>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Quiet,
    Fine,
    Good,
    Poor,
    Bad,
}

impl Level {
    fn of(value: f32, [poor, bad]: [f32; 2]) -> Self {
        match value {
            _ if value >= bad => Self::Bad,
            _ if value >= poor => Self::Poor,
            _ => Self::Fine,
        }
    }

    pub(super) fn of_rollback(depth: u64) -> Self {
        Self::of(depth as f32, ROLLBACK_TICKS)
    }

    pub(super) fn color(self) -> Color {
        match self {
            Self::Quiet => Color::srgb(0.62, 0.65, 0.74),
            Self::Fine => Color::srgb(0.96, 0.96, 1.0),
            Self::Good => Color::srgb(0.45, 0.9, 0.55),
            Self::Poor => Color::srgb(1.0, 0.8, 0.3),
            Self::Bad => Color::srgb(1.0, 0.4, 0.35),
        }
    }
}

pub(super) type Reading = (String, Level);
pub(super) type Row = (&'static str, fn(&Figures) -> Reading);

pub(super) const SESSION: &[Row] =
    &[("state", state), ("mode", mode), ("seat", seat), ("tick", tick)];
pub(super) const LINK: &[Row] = &[
    ("ping", |it| it.online(milliseconds(it.stats.rtt, PING_MS))),
    ("jitter", |it| it.relayed(milliseconds(it.stats.jitter, JITTER_MS))),
    ("loss up/down", loss),
    ("traffic up/down", bandwidth),
    ("input delay", |it| it.online((ticks(it.stats.input_delay.into()), Level::Fine))),
    ("late inputs", late_inputs),
    ("relay tick", relay_tick),
];
pub(super) const PREDICTION: &[Row] = &[
    ("rollbacks", |it| (it.stats.rollbacks.to_string(), Level::Fine)),
    ("correction, 10 s", |it| {
        (format!("{:.2}", it.recent.worst().largest_correction), Level::Fine)
    }),
    ("depth, 10 s", depth),
];
pub(super) const AGREEMENT: &[Row] = &[("agreed CRC", agreed), ("desyncs", desyncs)];
/// Paragraphs, which take no room while they are empty.
pub(super) const NOTES: &[fn(&Figures) -> Reading] = &[explanation, desync_report];

impl Figures<'_> {
    /// Without a network, a zero would pass for a perfect link.
    fn online(&self, reading: Reading) -> Reading {
        let has_network = !self.stats.rtt.is_zero() || self.stats.agreed.is_some();
        if has_network { reading } else { unknown() }
    }

    /// For what peers do not measure.
    fn relayed(&self, reading: Reading) -> Reading {
        if self.status.is_peer_to_peer { unknown() } else { self.online(reading) }
    }
}

fn unknown() -> Reading {
    ("-".to_owned(), Level::Quiet)
}

fn milliseconds(time: Duration, limits: [f32; 2]) -> Reading {
    let ms = time.as_secs_f32() * 1000.0;
    (format!("{ms:.0} ms"), Level::of(ms, limits))
}

fn ticks(count: u64) -> String {
    format!("{count} tick{}", if count == 1 { "" } else { "s" })
}

fn state(figures: &Figures) -> Reading {
    let level = match figures.status.state {
        ConnectionState::Playing => Level::Good,
        ConnectionState::Reconnecting => Level::Poor,
        ConnectionState::Failed => Level::Bad,
        _ => Level::Fine,
    };
    (figures.status.state.to_string(), level)
}

fn mode(figures: &Figures) -> Reading {
    let Some(timeline) = &figures.timeline else { return unknown() };
    let text = match (timeline.mode, timeline.confirmed.saturating_since(timeline.complete)) {
        (Mode::Stream, 0) => "stream".to_owned(),
        (Mode::Stream, behind) => format!("stream, {} owed", ticks(behind)),
        _ => "lockstep".to_owned(),
    };
    (text, Level::Fine)
}

fn seat(figures: &Figures) -> Reading {
    let seats: Vec<_> = figures.status.seats.iter().map(|seat| seat.index().to_string()).collect();
    match (seats.is_empty(), &figures.timeline) {
        (false, _) => (seats.join(", "), Level::Fine),
        (true, Some(_)) => ("watching".to_owned(), Level::Fine),
        (true, None) => unknown(),
    }
}

fn tick(figures: &Figures) -> Reading {
    let Some(timeline) = &figures.timeline else { return unknown() };
    let text = match timeline.tick.saturating_since(timeline.confirmed) {
        0 => timeline.tick.to_string(),
        predicted => format!("{} + {predicted} predicted", timeline.confirmed),
    };
    (text, Level::Fine)
}

fn loss(figures: &Figures) -> Reading {
    let (up, down) = (100.0 * figures.stats.loss_up, 100.0 * figures.stats.loss_down);
    figures.relayed((format!("{up:.0} / {down:.0} %"), Level::of(up.max(down), LOSS_PERCENT)))
}

fn bandwidth(figures: &Figures) -> Reading {
    let [up, down] = [figures.stats.sent_bytes_per_second, figures.stats.received_bytes_per_second]
        .map(|bytes| f64::from(bytes) / 1000.0);
    let digits = usize::from(up.max(down) < 100.0);
    figures.online((format!("{up:.digits$} / {down:.digits$} kB/s"), Level::Fine))
}

fn late_inputs(figures: &Figures) -> Reading {
    let level = if figures.recent.worst().had_late_input { Level::Poor } else { Level::Fine };
    figures.relayed((figures.stats.late_inputs.to_string(), level))
}

fn relay_tick(figures: &Figures) -> Reading {
    let Some(time) = figures.stats.relay_tick_time else { return unknown() };
    let rate = figures.timeline.as_ref().map_or(0, |timeline| timeline.tick_rate);
    let seconds = time.as_secs_f32();
    (format!("{:.2} ms", seconds * 1000.0), Level::of(seconds * rate as f32, RELAY_LOAD))
}

fn depth(figures: &Figures) -> Reading {
    let depth = figures.recent.worst().deepest_rollback;
    (ticks(depth), Level::of_rollback(depth))
}

fn agreed(figures: &Figures) -> Reading {
    let Some(agreed) = figures.stats.agreed else { return unknown() };
    (format!("{:08x} at {}", agreed.crc, agreed.tick), Level::Fine)
}

fn desyncs(figures: &Figures) -> Reading {
    match figures.stats.desyncs {
        0 => figures.online(("0".to_owned(), Level::Fine)),
        count => (count.to_string(), Level::Bad),
    }
}

fn explanation(figures: &Figures) -> Reading {
    let (name, level) = state(figures);
    let is_plain = matches!(figures.status.state, ConnectionState::Idle | ConnectionState::Playing);
    let adds_nothing = is_plain || figures.status.text.eq_ignore_ascii_case(&name);
    (if adds_nothing { String::new() } else { drawable(&figures.status.text) }, level)
}

fn desync_report(figures: &Figures) -> Reading {
    let Some(saved) = &figures.desync.0 else { return (String::new(), Level::Bad) };
    let report = &saved.report;
    let mut lines = vec![format!("desync at tick {}", report.tick)];
    lines.extend(report.findings.first().map(ToString::to_string));
    lines.extend(report.system().map(|system| format!("system {system}")));
    let file = saved.path.as_ref().and_then(|path| path.file_name());
    lines.extend(file.map(|file| format!("saved as {}", file.display())));
    (lines.iter().map(|line| drawable(line)).collect::<Vec<_>>().join("\n"), Level::Bad)
}

/// Bevy's default font has only ASCII, and a relay's words may be of any length.
fn drawable(text: &str) -> String {
    let glyph = |letter: char| match letter {
        _ if letter.is_whitespace() => ' ',
        _ if letter.is_ascii_graphic() => letter,
        _ => '?',
    };
    let mut letters = text.chars().map(glyph);
    let kept: String = letters.by_ref().take(MAX_NOTE_CHARS).collect();
    if letters.next().is_some() { kept + "..." } else { kept }
}
