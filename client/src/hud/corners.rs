//! The controls in one corner, and the network's figures in the other.

use std::time::Duration;

use bevy::prelude::*;
use retick_bridge::{ClientStats, NetworkStats};

use super::{ALARM, FAINT_TEXT, PANEL, label, panel};
use crate::keyboard;

/// Figures that change in every frame cannot be read.
const REFRESH_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Component)]
struct Figures;

pub(super) fn plugin(app: &mut App) {
    let due = bevy::time::common_conditions::on_real_timer(REFRESH_INTERVAL);
    app.add_systems(Startup, spawn).add_systems(Update, update.run_if(due));
}

fn spawn(mut commands: Commands) {
    let corner = || Node { position_type: PositionType::Absolute, top: px(12), ..panel() };
    let legend = label(keyboard::LEGEND, 14.0, FAINT_TEXT);
    commands.spawn((Node { left: px(12), ..corner() }, BackgroundColor(PANEL), children![legend]));
    let figures = (Figures, label(table(&default()), 14.0, FAINT_TEXT));
    commands.spawn((
        Node { right: px(12), ..corner() },
        BackgroundColor(PANEL),
        children![figures],
    ));
}

fn update(stats: Res<NetworkStats>, figures: Single<(&mut Text, &mut TextColor), With<Figures>>) {
    let (mut text, mut color) = figures.into_inner();
    text.set_if_neq(Text(table(&stats)));
    color.set_if_neq(TextColor(if stats.desyncs > 0 { ALARM } else { FAINT_TEXT }));
}

fn table(stats: &ClientStats) -> String {
    let rows = [
        ("ping", format!("{} ms", stats.rtt.as_millis())),
        ("loss", format!("{:.0}%", 100.0 * stats.loss_up.max(stats.loss_down))),
        ("input delay", stats.input_delay.to_string()),
        ("rollbacks", stats.rollbacks.to_string()),
        ("late inputs", stats.late_inputs.to_string()),
        ("tick", stats.last_tick.to_string()),
        ("CRC", format!("{:08x}", stats.crc)),
        ("desyncs", stats.desyncs.to_string()),
    ];
    rows.map(|(name, value)| format!("{name:<12}{value:>8}")).join("\n")
}
