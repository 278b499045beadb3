//! What is drawn over the picture.

mod banner;
mod cards;
mod corners;
mod notice;

use bevy::prelude::*;

/// The window that sizes here are meant for. Others scale them.
const DESIGN_SIZE: Vec2 = Vec2::new(1280.0, 720.0);
const PANEL: Color = Color::srgba(0.04, 0.04, 0.10, 0.94);
const TEXT: Color = Color::srgb(0.96, 0.96, 1.0);
const FAINT_TEXT: Color = Color::srgb(0.74, 0.76, 0.88);
const ALARM: Color = Color::srgb(1.0, 0.4, 0.35);

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((banner::plugin, cards::plugin, corners::plugin, notice::plugin))
        .add_systems(Update, fit);
}

fn fit(window: Single<&Window, Changed<Window>>, mut scale: ResMut<UiScale>) {
    let wanted = (window.size() / DESIGN_SIZE).min_element().max(0.5);
    if scale.0 != wanted {
        scale.0 = wanted;
    }
}

fn label(text: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    (Text::new(text), TextFont { font_size: FontSize::Px(size), ..default() }, TextColor(color))
}

fn panel() -> Node {
    Node {
        flex_direction: FlexDirection::Column,
        padding: UiRect::axes(px(12), px(8)),
        border_radius: BorderRadius::all(px(8)),
        ..default()
    }
}

/// A row across the window, with its children in the middle.
fn centered_row() -> Node {
    Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        justify_content: JustifyContent::Center,
        column_gap: px(8),
        ..default()
    }
}
