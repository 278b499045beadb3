//! A replay's seek bar, pause and speed.

use bevy::prelude::*;
use bevy::ui::RelativeCursorPosition;
use retick::Tick;
use retick_arena::Arena;
use retick_bridge::{ReplayDriver, Session, Timeline};

use crate::ending::Ending;
use crate::input::Device;
use crate::menu::{self, Menu, Page, Steering, Stroke};
use crate::theme::{ACCENT, FAINT_TEXT, PANEL, RAISED, SMALL, TEXT, TINY, label};

const SPEEDS: [f32; 7] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
const JUMP_SECONDS: u64 = 5;
const LAYER: i32 = 10;

#[derive(Component)]
struct Bar;

/// A button, by the stroke that it stands for.
#[derive(Component)]
#[require(Button)]
struct Knob(Stroke);

#[derive(Component)]
#[require(Button, RelativeCursorPosition)]
struct Track;

#[derive(Component)]
struct Played;

#[derive(Component)]
enum Readout {
    Pause,
    Time,
    Speed,
    Keys,
}

pub(crate) const HEIGHT: f32 = 48.0;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, (open_or_close, steer, show).chain().after(menu::Logic));
}

pub(crate) fn is_replay(session: &Session<Arena>) -> bool {
    session.driver::<ReplayDriver<Arena>>().is_some()
}

fn open_or_close(
    session: Option<Res<Session<Arena>>>,
    ending: Res<Ending>,
    bar: Option<Single<Entity, With<Bar>>>,
    mut commands: Commands,
) {
    let is_replay = session.as_deref().is_some_and(is_replay);
    match bar {
        Some(bar) if !is_replay => commands.entity(*bar).despawn(),
        None if is_replay && !ending.is_last_session() => _ = commands.spawn(new_bar()),
        _ => {}
    }
}

fn new_bar() -> impl Bundle {
    let cell = |width| Node {
        width: px(width),
        height: px(30),
        flex_shrink: 0.0,
        align_items: AlignItems::Center,
        justify_content: JustifyContent::Center,
        border_radius: BorderRadius::all(px(8)),
        ..default()
    };
    let text = |text: &str| (label(text, SMALL, TEXT), TextLayout::no_wrap());
    let knob = |stroke, width| (Knob(stroke), cell(width), BackgroundColor(RAISED));
    let groove = |width| Node {
        width: percent(width),
        height: px(10),
        border_radius: BorderRadius::MAX,
        ..default()
    };
    let node = Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: px(HEIGHT),
        align_items: AlignItems::Center,
        column_gap: px(8),
        padding: UiRect::horizontal(px(14)),
        ..default()
    };
    let played = (Played, groove(0), BackgroundColor(ACCENT));
    let track = (groove(100), BackgroundColor(RAISED), children![played]);
    let parts = children![
        (knob(Stroke::Accept, 76), children![(Readout::Pause, text(""))]),
        (cell(112), children![(Readout::Time, text(""))]),
        (Track, Node { flex_grow: 1.0, ..cell(0) }, children![track]),
        (knob(Stroke::Down, 32), children![text("–")]),
        (cell(56), children![(Readout::Speed, text(""))]),
        (knob(Stroke::Up, 32), children![text("+")]),
        (cell(250), children![(Readout::Keys, label("", TINY, FAINT_TEXT))]),
    ];
    (Bar, node, BackgroundColor(PANEL), GlobalZIndex(LAYER), parts)
}

fn steer(
    mut session: If<ResMut<Session<Arena>>>,
    timeline: If<Res<Timeline>>,
    mut strokes: MessageReader<Steering>,
    knobs: Query<(&Knob, &Interaction), Changed<Interaction>>,
    track: Option<Single<(&Interaction, &RelativeCursorPosition), With<Track>>>,
    menu: Res<Menu>,
) {
    let Some(replay) = session.driver_mut::<ReplayDriver<Arena>>() else { return };
    let clicks = knobs.iter().filter(|(_, it)| **it == Interaction::Pressed).map(|(it, _)| it.0);
    for stroke in strokes.read().map(|it| it.0).chain(clicks) {
        obey(replay, stroke, timeline.tick_rate.into());
    }
    if let Some((Interaction::Pressed, cursor)) = track.as_deref()
        && let Some(at) = cursor.normalized.filter(|_| *menu.page() == Page::Replay)
    {
        let (first, last) = replay.ticks().into_inner();
        let share = f64::from((at.x + 0.5).clamp(0.0, 1.0));
        replay.seek(first + (last.saturating_since(first) as f64 * share) as u64);
    }
}

pub(crate) fn obey(replay: &mut ReplayDriver<Arena>, stroke: Stroke, tick_rate: u64) {
    let (tick, speed, jump) = (replay.tick(), replay.speed(), JUMP_SECONDS * tick_rate);
    let (first, last) = replay.ticks().into_inner();
    match stroke {
        Stroke::Accept | Stroke::Type(' ') if tick == last => {
            replay.seek(first);
            replay.set_paused(false);
        }
        Stroke::Accept | Stroke::Type(' ') => replay.set_paused(!replay.is_paused()),
        Stroke::Left => replay.seek(Tick(tick.0.saturating_sub(jump))),
        Stroke::Right => replay.seek(tick + jump),
        Stroke::Up => replay.set_speed(SPEEDS.into_iter().find(|it| *it > speed).unwrap_or(speed)),
        Stroke::Down => {
            replay.set_speed(SPEEDS.into_iter().rfind(|it| *it < speed).unwrap_or(speed))
        }
        Stroke::Type(',') | Stroke::Spin(-1) => replay.step(-1),
        Stroke::Type('.') | Stroke::Spin(1) => replay.step(1),
        _ => {}
    }
}

fn show(
    session: If<Res<Session<Arena>>>,
    timeline: If<Res<Timeline>>,
    device: Res<Device>,
    mut played: Single<&mut Node, With<Played>>,
    mut readouts: Query<(&Readout, &mut Text)>,
) {
    let Some(replay) = session.driver::<ReplayDriver<Arena>>() else { return };
    let (first, last) = replay.ticks().into_inner();
    let (done, all) = (replay.tick().saturating_since(first), last.saturating_since(first));
    played.width = percent(100.0 * done as f32 / all.max(1) as f32);
    let clock = |ticks| {
        let seconds = ticks / u64::from(timeline.tick_rate);
        format!("{}:{:02}", seconds / 60, seconds % 60)
    };
    for (readout, mut text) in &mut readouts {
        text.set_if_neq(Text::new(match (readout, *device) {
            (Readout::Pause, _) if done == all => "Again".to_owned(),
            (Readout::Pause, _) => if replay.is_paused() { "Play" } else { "Pause" }.to_owned(),
            (Readout::Time, _) => format!("{} / {}", clock(done), clock(all)),
            (Readout::Speed, _) => format!("{}×", replay.speed()),
            (Readout::Keys, Device::Keyboard) => {
                "Left, Right: seek · Up, Down: speed\nSpace: pause · , and . step · Esc: menu"
                    .into()
            }
            (Readout::Keys, Device::Gamepad) => {
                "Left, right: seek · up, down: speed\nA: pause · LB, RB: step · Start: menu".into()
            }
        }));
    }
}
