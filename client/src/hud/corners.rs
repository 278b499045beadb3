//! The controls in one corner, and the network's figures in the other.

use bevy::prelude::*;
use retick_bridge::OverlayPlugin;

use super::{FAINT_TEXT, PANEL, label, panel};
use crate::keyboard;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(OverlayPlugin::default()).add_systems(Startup, spawn);
}

fn spawn(mut commands: Commands) {
    let corner =
        Node { position_type: PositionType::Absolute, top: px(12), left: px(12), ..panel() };
    let legend = label(keyboard::LEGEND, 14.0, FAINT_TEXT);
    commands.spawn((corner, BackgroundColor(PANEL), children![legend]));
}
