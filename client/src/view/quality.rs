//! Draws less where there is no graphics card.

use bevy::light::cluster::GlobalClusterSettings;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;

use super::canvas::Canvas;
use super::sculpt::Detail;
use crate::platform::IS_PAGE;

/// How much to draw. `Auto` is replaced before anything is built.
#[derive(Resource, clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub(crate) enum Quality {
    /// Low if the processor does the drawing, and otherwise high
    #[default]
    Auto,
    /// A smaller window, coarser shapes, no weather and no smoothed edges
    Low,
    /// Everything
    High,
}

const SMALL_WINDOW: Vec2 = Vec2::new(960.0, 540.0);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreStartup, choose);
}

fn choose(
    adapter: Res<RenderAdapterInfo>,
    mut quality: ResMut<Quality>,
    mut clusters: ResMut<GlobalClusterSettings>,
    mut window: Single<&mut Window>,
    mut canvas: ResMut<Canvas>,
) {
    if *quality == Quality::Auto {
        // Bevy does not export the type of `device_type`.
        let is_software = format!("{:?}", adapter.device_type) == "Cpu";
        *quality = if is_software { Quality::Low } else { Quality::High };
    }
    if *quality == Quality::Low {
        // A page's size is the player's to choose.
        if !IS_PAGE {
            window.resolution.set(SMALL_WINDOW.x, SMALL_WINDOW.y);
        }
    } else {
        canvas.detail = Detail::Fine;
    }
    // The scene has no lights to sort.
    clusters.gpu_clustering = None;
}
