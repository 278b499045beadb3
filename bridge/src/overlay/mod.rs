//! The network's figures, drawn with Bevy's UI.

mod graph;
mod panel;
mod recent;
mod rows;

use bevy::prelude::*;
use bevy::ui::UiSystems;

use crate::{DesyncReported, NetworkStats};

/// Shows the session's state and the network's figures over the picture, under any driver. It needs
/// the [`BridgePlugin`](crate::BridgePlugin), and a 2D or 3D camera.
///
/// It starts visible in the top right corner, and F3 toggles it. The [`Overlay`] resource changes
/// that at run time.
#[derive(Clone, Debug, Default)]
pub struct OverlayPlugin(Overlay);

impl OverlayPlugin {
    /// Where it stands.
    #[must_use]
    pub fn corner(self, corner: Corner) -> Self {
        Self(Overlay { corner, ..self.0 })
    }

    /// The key that shows and hides it, or `None`.
    #[must_use]
    pub fn toggle_key(self, key: impl Into<Option<KeyCode>>) -> Self {
        Self(Overlay { toggle_key: key.into(), ..self.0 })
    }

    /// Starts hidden.
    #[must_use]
    pub fn hidden(self) -> Self {
        Self(Overlay { visible: false, ..self.0 })
    }
}

/// The settings of the [`OverlayPlugin`].
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlay {
    /// While it is hidden, it has no entities and gathers no figures.
    pub visible: bool,
    /// Where it stands.
    pub corner: Corner,
    /// The key that flips `visible`.
    pub toggle_key: Option<KeyCode>,
}

impl Default for Overlay {
    fn default() -> Self {
        Self { visible: true, corner: Corner::default(), toggle_key: Some(KeyCode::F3) }
    }
}

/// A corner of the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Corner {
    /// Top left.
    TopLeft,
    /// Top right.
    #[default]
    TopRight,
    /// Bottom left.
    BottomLeft,
    /// Bottom right.
    BottomRight,
}

/// The last report of this session. It is kept while hidden, since a desync is a reason to look.
#[derive(Resource, Default)]
struct LastDesync(Option<DesyncReported>);

impl Plugin for OverlayPlugin {
    fn build(&self, app: &mut App) {
        let shown = (recent::gather, (panel::refresh, graph::refresh).run_if(recent::is_due));
        let systems = (
            toggle,
            remember_desync,
            panel::arrange.run_if(resource_changed::<Overlay>),
            shown.chain().run_if(|overlay: Res<Overlay>| overlay.visible),
        );
        app.insert_resource(self.0)
            .init_resource::<LastDesync>()
            .init_resource::<recent::Recent>()
            .add_systems(PostUpdate, systems.chain().before(UiSystems::Prepare));
    }
}

fn toggle(keys: Option<Res<ButtonInput<KeyCode>>>, mut overlay: ResMut<Overlay>) {
    if keys.zip(overlay.toggle_key).is_some_and(|(keys, key)| keys.just_pressed(key)) {
        overlay.visible = !overlay.visible;
    }
}

fn remember_desync(
    mut reports: MessageReader<DesyncReported>,
    stats: Res<NetworkStats>,
    mut last: ResMut<LastDesync>,
) {
    if let Some(report) = reports.read().last() {
        last.0 = Some(report.clone());
    } else if stats.desyncs == 0 {
        last.0 = None;
    }
}
