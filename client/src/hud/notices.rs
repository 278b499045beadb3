//! What the player should know about the connection, and why the keys or the sound do nothing.

use std::time::Duration;

use bevy::prelude::*;
use retick_bridge::{ConnectionState, DesyncReported, Mode, NetworkStats, SessionStatus};

use super::{Fight, Hud, Layer, Widget, across, chip, clock, line, results, row, show};
use crate::platform::IS_PAGE;
use crate::screen::Screen;
use crate::sound::Muted;
use crate::theme::{ACCENT, ALARM, BODY, FAINT_TEXT, PANEL, TEXT, TINY, label, panel};

/// Any wider would reach under the network overlay.
const MAX_WIDTH: f32 = 580.0;
const DESYNC_SHOWN_FOR: Duration = Duration::from_secs(8);
/// A shorter stall is felt as a hitch, and words about it would only flicker.
const STALL_TOLD_AFTER: Duration = Duration::from_millis(500);

#[derive(Resource, Default)]
struct Troubles {
    /// The figures of the last frame in which the match moved on.
    progress: Progress,
    is_stalled: bool,
    desyncs: u64,
    /// What to say of the latest desync, and until when.
    desync: Option<(String, Duration)>,
    /// As of the last frame.
    mode: Option<Mode>,
    /// Until when to say that the relay has moved this client to streaming.
    moved: Option<Duration>,
}

#[derive(Default)]
struct Progress {
    at: Duration,
    tick: u64,
    stalled_ticks: u64,
}

#[derive(Component, PartialEq)]
struct Notices {
    reminders: Vec<&'static str>,
    alert: Option<Alert>,
    top: f32,
}

#[derive(PartialEq)]
struct Alert {
    title: &'static str,
    color: Color,
    detail: String,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Troubles>()
        .add_systems(OnExit(Screen::Match), |mut it: ResMut<Troubles>| *it = default())
        .add_systems(Update, (watch, describe.pipe(show::<Notices>)).chain().in_set(Hud));
}

fn watch(
    fight: Fight,
    (stats, status): (Res<NetworkStats>, Res<SessionStatus>),
    // It counts a very slow frame as short, so that no notice runs out unseen.
    time: Res<Time<Virtual>>,
    mut reports: MessageReader<DesyncReported>,
    mut troubles: ResMut<Troubles>,
) {
    let (now, tick) = (time.elapsed(), fight.timeline.tick.0);
    if tick != troubles.progress.tick {
        troubles.progress = Progress { at: now, tick, stalled_ticks: stats.stalled_ticks };
    }
    troubles.is_stalled = stats.stalled_ticks > troubles.progress.stalled_ticks
        && now >= troubles.progress.at + STALL_TOLD_AFTER;

    // A report comes later than its desync, and only the first few desyncs get one.
    let report = reports.read().last().and_then(|it| match &it.path {
        Some(path) => Some(format!("\nReport: {}", path.display())),
        None => IS_PAGE.then(|| "\nF4 saves the report.".to_owned()),
    });
    if report.is_some() || stats.desyncs > troubles.desyncs {
        let mut detail = String::from(match status.is_peer_to_peer {
            true => "This game differs from another peer's.",
            false => "This game differed from the relay's, and goes on from there.",
        });
        detail.extend(report);
        troubles.desync = Some((detail, now + DESYNC_SHOWN_FOR));
    }
    troubles.desyncs = stats.desyncs;
    troubles.desync.take_if(|(_, until)| now >= *until);

    let mode = fight.timeline.mode;
    if (troubles.mode.replace(mode), mode) == (Some(Mode::Lockstep), Mode::Stream) {
        troubles.moved = Some(now + DESYNC_SHOWN_FOR);
    }
    troubles.moved.take_if(|until| now >= *until);
}

fn describe(
    fight: Fight,
    status: Res<SessionStatus>,
    troubles: Res<Troubles>,
    muted: Res<Muted>,
) -> Option<Notices> {
    let alert = |title, color, detail: &str| Alert { title, color, detail: detail.to_owned() };
    let alert = match status.state {
        ConnectionState::Reconnecting => {
            Some(alert("Connection lost. Reconnecting…", ALARM, &status.text))
        }
        ConnectionState::Playing if troubles.is_stalled && status.is_peer_to_peer => {
            Some(alert("Waiting for a peer…", ACCENT, "The match goes on when it answers."))
        }
        ConnectionState::Playing if troubles.is_stalled => {
            Some(alert("Waiting for the relay…", ACCENT, "The match goes on when it answers."))
        }
        _ if troubles.moved.is_some() => {
            let detail = "This game kept differing from the relay's, which now sends it the match.";
            Some(alert("Moved to streaming", ACCENT, detail))
        }
        _ => {
            let title = if status.is_peer_to_peer { "Desync" } else { "Desync healed" };
            troubles.desync.as_ref().map(|(detail, _)| alert(title, ALARM, detail))
        }
    };
    let is_spectator = fight.timeline.seat.is_none() && !fight.is_replay();
    let reminders = [(is_spectator, "Spectating"), (muted.0, "Sound off (M)")];
    let reminders: Vec<_> = reminders.into_iter().filter(|it| it.0).map(|it| it.1).collect();
    let top = fight.top() + if results::are_due(&fight) { 0.0 } else { clock::HEIGHT + 6.0 };
    (alert.is_some() || !reminders.is_empty()).then_some(Notices { reminders, alert, top })
}

impl Widget for Notices {
    const LAYER: Layer = Layer::Notices;

    fn draw(&self, root: &mut EntityCommands) {
        root.insert(Node { row_gap: px(6), ..across(self.top) }).with_children(|notices| {
            notices.spawn(row(6.0)).with_children(|chips| {
                self.reminders.iter().for_each(|&text| _ = chips.spawn(chip(text, TEXT, PANEL)));
            });
            let Some(Alert { title, color, detail }) = &self.alert else { return };
            let frame = Node {
                max_width: px(MAX_WIDTH),
                align_items: AlignItems::Center,
                border: UiRect::all(px(2)),
                ..panel()
            };
            let wrapped = TextLayout::new(Justify::Center, LineBreak::WordOrCharacter);
            notices.spawn((
                frame,
                BackgroundColor(PANEL),
                BorderColor::all(*color),
                children![line(*title, BODY, *color), (label(detail, TINY, FAINT_TEXT), wrapped)],
            ));
        });
    }
}
