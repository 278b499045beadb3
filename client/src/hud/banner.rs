//! The large words: waiting, the start of a round, and its result.

use bevy::prelude::*;
use retick::Round;
use retick_arena::{Arena, Outcome, Verdict};
use retick_bridge::{ConnectionState, MatchLobby, SessionStatus, SimRes, Timeline};

use super::{FAINT_TEXT, PANEL, TEXT, centered_row, label, panel};
use crate::view::{seat_color, seat_name};

const OPENING_TICKS: u64 = 75;

#[derive(Component, Default)]
struct Banner {
    shown: Option<Words>,
}

#[derive(PartialEq)]
struct Words {
    title: String,
    color: Color,
    detail: String,
}

impl Words {
    fn new(title: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { title: title.into(), color: TEXT, detail: detail.into() }
    }
}

pub(super) fn plugin(app: &mut App) {
    let spawn = |mut commands: Commands| {
        commands.spawn((Banner::default(), Node { top: px(40), ..centered_row() }));
    };
    app.add_systems(Startup, spawn).add_systems(Update, update);
}

fn update(
    status: Res<SessionStatus>,
    lobby: Res<MatchLobby<Arena>>,
    timeline: Option<Res<Timeline>>,
    round: Option<Res<SimRes<Round>>>,
    verdict: Option<Res<SimRes<Verdict>>>,
    banner: Single<(Entity, &mut Banner)>,
    mut commands: Commands,
) {
    let words = about_connection(&status, &lobby)
        .or_else(|| about_round(timeline.as_deref()?, round.as_deref()?, verdict.as_deref()?));
    let (entity, mut banner) = banner.into_inner();
    if banner.shown == words {
        return;
    }
    commands.entity(entity).despawn_children();
    if let Some(Words { title, color, detail }) = &words {
        let padding = UiRect::axes(px(36), px(14));
        commands.entity(entity).with_child((
            Node { align_items: AlignItems::Center, max_width: percent(60), padding, ..panel() },
            BackgroundColor(PANEL),
            children![
                label(title, 44.0, *color),
                (label(detail, 18.0, FAINT_TEXT), TextLayout::justify(Justify::Center)),
            ],
        ));
    }
    banner.shown = words;
}

fn about_connection(status: &SessionStatus, lobby: &MatchLobby<Arena>) -> Option<Words> {
    match status.state {
        ConnectionState::Connecting => Some(Words::new("Connecting", "to the relay")),
        ConnectionState::Waiting => {
            let seats = &lobby.get()?.seats;
            let present = seats.iter().filter(|seat| seat.is_connected || seat.is_bot).count();
            let hosted = status.join_addresses.first();
            let port =
                hosted.map_or_else(String::new, |at| format!("\nHosting on port {}", at.port()));
            let detail = format!("{present} of {} are here{port}", seats.len());
            Some(Words::new("Waiting for players", detail))
        }
        ConnectionState::Reconnecting => Some(Words::new("Connection lost", &status.text)),
        _ => None,
    }
}

fn about_round(timeline: &Timeline, round: &Round, verdict: &Verdict) -> Option<Words> {
    let number = format!("Round {}", round.number);
    match *verdict {
        // A predicted result can be undone, and a wrong winner is worse than a late one.
        Verdict::Decided { outcome, at } if at <= timeline.confirmed => Some(match outcome {
            Outcome::Draw => Words::new("Draw", number),
            Outcome::Winner(seat) => {
                let own = timeline.seat == Some(seat);
                let title =
                    if own { "You win!".to_owned() } else { format!("{} wins!", seat_name(seat)) };
                Words { color: seat_color(seat), ..Words::new(title, number) }
            }
        }),
        _ => (1..OPENING_TICKS)
            .contains(&timeline.tick.saturating_since(round.started))
            .then(|| Words::new("Fight!", number)),
    }
}
