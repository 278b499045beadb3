//! Saves the last picture, for `--screenshot`.

use std::path::Path;

use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use retick_bridge::Timeline;

use super::{Launcher, report_error};
use crate::ending::{Ending, LastWishes, Picture};

/// New meshes, materials and text take this long to reach the picture.
const SETTLING_FRAMES: u32 = 3;

pub(super) fn plugin(app: &mut App) {
    if app.world().resource::<Launcher>().args.screenshot.is_some() {
        app.world_mut().resource_mut::<Ending>().picture = Picture::Wanted;
        app.add_systems(Update, photograph.in_set(LastWishes));
    }
}

fn photograph(
    timeline: Option<Res<Timeline>>,
    (frame, launcher): (Res<FrameCount>, Res<Launcher>),
    mut ending: ResMut<Ending>,
    mut commands: Commands,
) {
    let (Picture::Wanted, Some(since), Some(path)) =
        (ending.picture, ending.quit_frame, &launcher.args.screenshot)
    else {
        return;
    };
    if launcher.args.is_unattended() && timeline.is_none() {
        // There never was a match to show.
        ending.picture = Picture::Done;
    } else if frame.0.wrapping_sub(since) >= SETTLING_FRAMES {
        let path = path.clone();
        ending.picture = Picture::Taking;
        let keep = move |captured: On<ScreenshotCaptured>, mut ending: ResMut<Ending>| {
            ending.picture = match save(captured.image.clone(), &path) {
                Ok(()) => Picture::Done,
                Err(cause) => {
                    let path = path.display();
                    report_error(&format!("cannot write the screenshot to {path}: {cause}"));
                    Picture::Failed
                }
            };
        };
        commands.spawn(Screenshot::primary_window()).observe(keep);
    }
}

fn save(image: Image, path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    Ok(image.try_into_dynamic()?.to_rgb8().save(path)?)
}
