//! The scoreboard, and a banner for whatever the player should know.

use bevy::prelude::*;
use retick::{Round, Seat};
use retick_bridge::{ConnectionState, GameEvent, MirrorApp, SessionStatus, SimRes};

use crate::game::{Event, Scores, Snowballs};

#[derive(Component)]
struct Scoreboard;

#[derive(Component)]
struct Banner;

/// Adds both.
pub fn plugin(app: &mut App) {
    app.mirror_resource::<Scores>()
        .mirror_resource::<Round>()
        .add_systems(Startup, spawn)
        .add_systems(Update, show_scores.run_if(resource_exists_and_changed::<SimRes<Scores>>))
        .add_systems(Update, show_news);
}

/// Tells the seats apart.
pub fn seat_color(seat: Seat) -> Color {
    Color::hsl((f32::from(seat.number()) * 137.5 + 15.0) % 360.0, 0.8, 0.6)
}

fn spawn(mut commands: Commands) {
    let at = |top| Node { position_type: PositionType::Absolute, top, left: px(16), ..default() };
    commands.spawn((Scoreboard, Text::default(), at(px(12))));
    commands.spawn((Banner, Text::default(), at(px(40))));
}

fn show_scores(
    scores: Res<SimRes<Scores>>,
    board: Single<Entity, With<Scoreboard>>,
    mut commands: Commands,
) {
    commands.entity(*board).despawn_children();
    let Scores(scores) = &**scores;
    for (seat, score) in Seat::all(scores.len() as u8).zip(scores) {
        let span = TextSpan(format!("{score:<4}"));
        commands.spawn((span, TextColor(seat_color(seat)), ChildOf(*board)));
    }
}

fn show_news(
    status: Res<SessionStatus>,
    round: Option<Res<SimRes<Round>>>,
    mut events: MessageReader<GameEvent<Snowballs>>,
    mut winner: Local<Option<Seat>>,
    mut banner: Single<&mut Text, With<Banner>>,
) {
    for news in events.read() {
        // It is confirmed-only, so it never has to be taken back.
        if let Event::Won(seat) = news.event {
            *winner = Some(seat);
        }
    }
    if round.is_none_or(|round| round.is_changed()) {
        *winner = None;
    }
    banner.set_if_neq(Text(match (status.state, *winner) {
        (ConnectionState::Playing, Some(seat)) => format!("Seat {} wins", seat.number()),
        (ConnectionState::Playing, None) => String::new(),
        _ => status.text.clone(),
    }));
}
