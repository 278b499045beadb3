//! A short notice of a desync, with the report's path.

use std::time::Duration;

use bevy::prelude::*;
use retick_bridge::DesyncReported;

use super::{ALARM, FAINT_TEXT, PANEL, centered_row, label, panel};

const SHOWN_FOR: Duration = Duration::from_secs(12);

#[derive(Component)]
struct Notice {
    until: Duration,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, update);
}

fn update(
    mut reports: MessageReader<DesyncReported>,
    notices: Query<(Entity, &Notice)>,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    let newest = reports.read().last();
    for (entity, notice) in &notices {
        if newest.is_some() || notice.until <= time.elapsed() {
            commands.entity(entity).despawn();
        }
    }
    let Some(saved) = newest else { return };
    let title = format!("Desync at tick {}. The match goes on.", saved.report.tick.0);
    let detail = match &saved.path {
        Some(path) => format!("Report saved: {}", path.display()),
        None => "The report could not be saved; the log has its text.".to_owned(),
    };
    commands.spawn((
        Notice { until: time.elapsed() + SHOWN_FOR },
        Node { top: px(180), ..centered_row() },
        children![(
            Node { align_items: AlignItems::Center, max_width: percent(90), ..panel() },
            BackgroundColor(PANEL),
            children![
                label(title, 18.0, ALARM),
                (
                    label(detail, 14.0, FAINT_TEXT),
                    TextLayout::linebreak(LineBreak::WordOrCharacter)
                ),
            ],
        )],
    ));
}
