//! The overlay's entities.

use bevy::prelude::*;

use super::recent::Recent;
use super::rows::{self, Figures, Level, Reading};
use super::{Corner, Overlay, graph};

/// The graph's bars come out at 4 pixels each.
const CONTENT_WIDTH_PX: f32 = 249.0;
const PADDING_PX: f32 = 10.0;
const MARGIN_PX: f32 = 12.0;
const GROUP_GAP_PX: f32 = 6.0;
const FONT_SIZE_PX: f32 = 13.0;
const BACKGROUND: Color = Color::srgba(0.04, 0.04, 0.08, 0.94);

#[derive(Component)]
pub(super) struct Panel;

/// Text that is read anew at each refresh.
#[derive(Component)]
pub(super) struct Value(fn(&Figures) -> Reading);

/// Makes the entities agree with the settings.
pub(super) fn arrange(
    overlay: Res<Overlay>,
    panel: Option<Single<(Entity, &mut Node), With<Panel>>>,
    mut recent: ResMut<Recent>,
    mut commands: Commands,
) {
    match (overlay.visible, panel.map(Single::into_inner)) {
        (true, Some((_, mut node))) => _ = node.set_if_neq(frame(overlay.corner)),
        (true, None) => {
            *recent = Recent::default();
            let name = Name::new("Retick overlay");
            let look = (frame(overlay.corner), BackgroundColor(BACKGROUND), GlobalZIndex(i32::MAX));
            commands.spawn((Panel, name, look)).with_children(fill);
        }
        (false, Some((panel, _))) => commands.entity(panel).despawn(),
        (false, None) => {}
    }
}

fn frame(corner: Corner) -> Node {
    let (near, far) = (px(MARGIN_PX), Val::Auto);
    let (top, bottom, left, right) = match corner {
        Corner::TopLeft => (near, far, near, far),
        Corner::TopRight => (near, far, far, near),
        Corner::BottomLeft => (far, near, near, far),
        Corner::BottomRight => (far, near, far, near),
    };
    Node {
        position_type: PositionType::Absolute,
        top,
        bottom,
        left,
        right,
        width: px(CONTENT_WIDTH_PX + 2.0 * PADDING_PX),
        flex_direction: FlexDirection::Column,
        padding: UiRect::all(px(PADDING_PX)),
        border_radius: BorderRadius::all(px(6)),
        ..default()
    }
}

fn fill(panel: &mut ChildSpawnerCommands) {
    spawn_rows(panel, rows::SESSION, 0.0);
    spawn_rows(panel, rows::LINK, GROUP_GAP_PX);
    spawn_rows(panel, rows::PREDICTION, GROUP_GAP_PX);
    graph::spawn(panel);
    spawn_rows(panel, rows::AGREEMENT, GROUP_GAP_PX);
    for note in rows::NOTES {
        let node = Node { margin: UiRect::top(px(GROUP_GAP_PX)), ..default() };
        let wrapped = TextLayout::linebreak(LineBreak::WordOrCharacter);
        panel.spawn((Value(*note), text(""), wrapped, node));
    }
}

fn spawn_rows(panel: &mut ChildSpawnerCommands, rows: &[rows::Row], mut gap: f32) {
    for &(label, read) in rows {
        let margin = UiRect::top(px(std::mem::take(&mut gap)));
        let row = Node { justify_content: JustifyContent::SpaceBetween, margin, ..default() };
        panel.spawn((row, children![text(label), (Value(read), text(""))]));
    }
}

fn text(text: &str) -> impl Bundle + use<> {
    let font = TextFont { font_size: FontSize::Px(FONT_SIZE_PX), ..default() };
    (Text::new(text), font, TextColor(Level::Quiet.color()))
}

pub(super) fn refresh(
    figures: Figures,
    mut values: Query<(&Value, &mut Text, &mut TextColor, &mut Node)>,
) {
    for (Value(read), mut text, mut color, node) in &mut values {
        let (words, level) = read(&figures);
        let display = if words.is_empty() { Display::None } else { Display::Flex };
        node.map_unchanged(|node| &mut node.display).set_if_neq(display);
        text.set_if_neq(Text(words));
        color.set_if_neq(TextColor(level.color()));
    }
}
