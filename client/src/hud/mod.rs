//! What is drawn over a match.
//!
//! Each part is a [`Widget`]: a system says in plain values what it should show, and [`show`] builds
//! it anew only when those differ. What moves in every frame, such as a bar, is changed in place.

mod banner;
mod cards;
mod clock;
mod feed;
mod fight;
mod gauges;
mod notices;
mod portrait;
#[cfg(test)]
pub(crate) mod rehearsal;
mod results;
mod tags;
#[cfg(test)]
mod tests;

use bevy::prelude::*;

use self::fight::Fight;
use crate::screen::Screen;
use crate::theme::{TINY, label};

/// The systems that run while a match is shown.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Hud;

/// From back to front. All are behind the menus.
#[derive(Clone, Copy)]
enum Layer {
    Tags = 1,
    Edges,
    Middle,
    Notices,
}

trait Widget: Component + PartialEq {
    const LAYER: Layer;

    fn draw(&self, root: &mut EntityCommands);
}

type Parent<'a> = ChildSpawnerCommands<'a>;

pub(crate) fn plugin(app: &mut App) {
    let hud = || Hud.run_if(in_state(Screen::Match)).run_if(fight::exists);
    app.configure_sets(Update, hud())
        .configure_sets(PostUpdate, hud())
        .add_plugins((banner::plugin, cards::plugin, clock::plugin, feed::plugin))
        .add_plugins((notices::plugin, results::plugin, tags::plugin));
}

fn show<W: Widget>(In(wanted): In<Option<W>>, shown: Query<(Entity, &W)>, mut commands: Commands) {
    let shown = shown.single().ok();
    if shown.map(|(_, widget)| widget) == wanted.as_ref() {
        return;
    }
    if let Some((entity, _)) = shown {
        commands.entity(entity).despawn();
    }
    if let Some(widget) = wanted {
        let layer = GlobalZIndex(W::LAYER as i32);
        let mut root = commands.spawn((layer, DespawnOnExit(Screen::Match)));
        widget.draw(&mut root);
        root.insert(widget);
    }
}

/// A column as wide as the window, with its children in the middle.
fn across(top: f32) -> Node {
    Node {
        position_type: PositionType::Absolute,
        top: px(top),
        width: percent(100),
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Center,
        ..default()
    }
}

fn row(gap: f32) -> Node {
    Node { align_items: AlignItems::Center, column_gap: px(gap), ..default() }
}

fn column(gap: f32) -> Node {
    Node { flex_direction: FlexDirection::Column, row_gap: px(gap), ..default() }
}

/// A row with round ends.
fn pill(height: f32) -> Node {
    Node {
        height: px(height),
        flex_shrink: 0.0,
        padding: UiRect::horizontal(px(height * 0.45)),
        justify_content: JustifyContent::Center,
        border_radius: BorderRadius::MAX,
        ..row(6.0)
    }
}

/// Text that never wraps.
fn line(text: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    (label(text, size, color), TextLayout::no_wrap())
}

/// Draws text twice. Blending in linear light makes small dark text look thin.
fn bold(color: Color) -> TextShadow {
    TextShadow { offset: Vec2::ZERO, color }
}

/// A word on a coloured ground.
fn chip(text: impl Into<String>, color: Color, ground: Color) -> impl Bundle {
    (pill(18.0), BackgroundColor(ground), children![(line(text.into(), TINY, color), bold(color))])
}
