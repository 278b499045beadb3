//! Leaving: the screenshot, the summary and the exit code.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::WindowCloseRequested;
use retick_arena::Arena;
use retick_bridge::{ConnectionState, RelayDriver, Session, SessionError, Timeline};
use retick_connection::cli::{Exit, Summary};

/// New meshes, materials and text take this long to reach the picture.
const SETTLING_FRAMES: u32 = 3;

#[derive(Resource)]
pub(crate) struct Ending {
    picture: Picture,
    json: bool,
    /// Shared with `main`, since running the app consumes it.
    verdict: Arc<OnceLock<Exit>>,
}

enum Picture {
    /// To be taken once the match is over, and not before `from_frame`.
    Wanted {
        path: PathBuf,
        from_frame: u32,
    },
    Taking,
    Done,
    Failed,
}

impl Ending {
    pub(crate) fn new(
        screenshot: Option<PathBuf>,
        json: bool,
        verdict: Arc<OnceLock<Exit>>,
    ) -> Self {
        let wanted = |path| Picture::Wanted { path, from_frame: SETTLING_FRAMES };
        Self { picture: screenshot.map_or(Picture::Done, wanted), json, verdict }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, (complain, leave, photograph, conclude).chain());
}

fn complain(mut errors: MessageReader<SessionError>) {
    errors.read().for_each(|error| eprintln!("error: {error}"));
}

fn leave(
    keys: Res<ButtonInput<KeyCode>>,
    mut closed: MessageReader<WindowCloseRequested>,
    mut session: ResMut<Session<Arena>>,
) {
    if closed.read().count() > 0 || keys.just_pressed(KeyCode::Escape) {
        session.leave();
    }
}

fn photograph(
    state: Res<State<ConnectionState>>,
    timeline: Option<Res<Timeline>>,
    frame: Res<FrameCount>,
    mut ending: ResMut<Ending>,
    mut commands: Commands,
) {
    let Picture::Wanted { path, from_frame } = &mut ending.picture else { return };
    if !state.is_over() {
        *from_frame = frame.0.saturating_add(SETTLING_FRAMES);
    } else if timeline.is_none() && *state == ConnectionState::Failed {
        ending.picture = Picture::Done;
    } else if frame.0 >= *from_frame {
        let path = std::mem::take(path);
        ending.picture = Picture::Taking;
        let keep = move |captured: On<ScreenshotCaptured>, mut ending: ResMut<Ending>| {
            ending.picture = match save(captured.image.clone(), &path) {
                Ok(()) => Picture::Done,
                Err(cause) => {
                    eprintln!("error: cannot write the screenshot to {}: {cause}", path.display());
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

fn conclude(
    session: Res<Session<Arena>>,
    state: Res<State<ConnectionState>>,
    ending: Res<Ending>,
    frames: Res<FrameCount>,
    time: Res<Time<Real>>,
    mut exits: MessageWriter<AppExit>,
) {
    let is_ready = matches!(ending.picture, Picture::Done | Picture::Failed);
    if !state.is_over() || !is_ready || ending.verdict.get().is_some() {
        return;
    }
    tracing::debug!("drew {} frames in {:.1?}", frames.0, time.elapsed());
    exits.write(AppExit::Success);
    let Some(connection) = session.driver().and_then(RelayDriver::<Arena>::connection) else {
        ending.verdict.get_or_init(|| Exit::Usage);
        return;
    };
    let connection = connection.lock();
    if connection.simulation().is_some() {
        let summary = Summary::of(&connection);
        let json = || serde_json::to_string(&summary).expect("a summary is plain data");
        let text = if ending.json { json() } else { summary.to_string() };
        // A reader that has closed the pipe is no reason to panic.
        let _ = writeln!(io::stdout(), "{text}");
    }
    let exit = match (Exit::of(&connection), &ending.picture) {
        (Exit::Success, Picture::Failed) => Exit::Usage,
        (exit, _) => exit,
    };
    ending.verdict.get_or_init(|| exit);
}
