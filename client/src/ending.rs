//! Leaving: each session's summary, and the program's exit code.

use std::sync::{Arc, OnceLock};

use bevy::diagnostic::FrameCount;
use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;
use bevy::window::WindowCloseRequested;
use retick::Tick;
use retick::replay::PlayError;
use retick_arena::Arena;
use retick_bridge::{
    ConfirmedTick, RelayDriver, ReplayDriver, Session, SessionError, SessionStatus, Timeline,
};
use retick_connection::cli::{Exit, Summary};

use crate::menu::{self, Shortcuts};
use crate::platform::{self, Args, IS_PAGE};
use crate::replay_bar;

/// In `Update`, while quitting: the session has been left, and the program has yet to end.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LastWishes;

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a page saves no picture"))]
pub(crate) enum Picture {
    Wanted,
    Taking,
    Done,
    Failed,
}

#[derive(Resource)]
pub(crate) struct Ending {
    /// The first frame in which it was quitting and no session ran.
    pub(crate) quit_frame: Option<u32>,
    is_quitting: bool,
    is_unattended: bool,
    stop: Option<Tick>,
    /// The last one, which is to be saved before the end.
    pub(crate) picture: Picture,
    json: bool,
    /// That of the last session, unless one had a desync.
    exit: Exit,
    /// That of the running session's error.
    error_exit: Exit,
    verdict: Arc<OnceLock<Exit>>,
    /// That of the last match between peers.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) peer_replay: platform::ReplayPath,
}

impl Ending {
    pub(crate) fn new(args: &Args, verdict: Arc<OnceLock<Exit>>) -> Self {
        Self {
            quit_frame: None,
            is_quitting: false,
            is_unattended: args.is_unattended(),
            stop: args.ticks.map(Tick),
            picture: Picture::Done,
            json: args.json,
            exit: Exit::Success,
            error_exit: Exit::Success,
            verdict,
            #[cfg(not(target_family = "wasm"))]
            peer_replay: default(),
        }
    }

    pub(crate) fn quit(&mut self) {
        self.is_quitting = true;
    }

    /// Whether the program ends with its session, instead of going back to the menu.
    pub(crate) fn is_last_session(&self) -> bool {
        self.is_unattended || self.is_quitting
    }

    /// Prints the summary of a session that is over, and keeps its exit code.
    pub(crate) fn account(&mut self, session: &Session<Arena>, reached: Option<&ConfirmedTick>) {
        let mut exit = std::mem::replace(&mut self.error_exit, Exit::Success);
        let mut summary = None;
        if let Some(connection) = session.driver().and_then(RelayDriver::<Arena>::connection) {
            let connection = connection.lock();
            exit = Exit::of(&connection);
            summary = connection.simulation().map(|_| Summary::of(&connection)).map(|summary| {
                let json = || serde_json::to_string(&summary).expect("a summary is plain data");
                if self.json { json() } else { summary.to_string() }
            });
        } else if let Some((replay, reached)) = session.driver::<ReplayDriver<Arena>>().zip(reached)
        {
            summary = Some(self.replay_summary(*replay.ticks().start(), reached, exit));
        }
        #[cfg(not(target_family = "wasm"))]
        if let Some(peer) = session.driver().and_then(retick_bridge::PeerDriver::participant) {
            exit = if peer.stats().desyncs > 0 { Exit::Desync } else { exit };
            summary = platform::peer_summary(&peer, &self.peer_replay, self.json);
        }
        if let Some(summary) = summary {
            platform::report_summary(&summary);
        }
        if self.exit != Exit::Desync {
            self.exit = exit;
        }
    }

    /// It has a match's keys. No tick is compared with a relay, so none counts as checked.
    fn replay_summary(&self, first: Tick, reached: &ConfirmedTick, exit: Exit) -> String {
        let (first, last, crc) = (first.0, reached.tick.0, format!("{:08x}", reached.crc));
        if !self.json {
            return format!("ticks          {first} to {last}\nCRC            {crc}");
        }
        let summary = serde_json::json!({
            "seat": null, "mode": "replay", "first_tick": first, "last_tick": last, "crc": crc,
            "checked_ticks": 0, "desyncs": u8::from(exit == Exit::Desync), "rollbacks": 0,
            "max_rollback": 0, "late_inputs": 0, "stalled_ticks": 0, "rtt_ms": 0.0, "reports": [],
            "transport": null,
        });
        summary.to_string()
    }
}

pub(crate) fn plugin(app: &mut App) {
    let quitting = (leave.before(LastWishes), conclude.after(LastWishes));
    let quitting = quitting.run_if(|it: Res<Ending>| it.is_quitting);
    app.add_message::<WindowCloseRequested>()
        .add_systems(Update, (complain, notice_close, notice_end).before(menu::Logic))
        .add_systems(Update, quitting.after(menu::Logic));
}

fn complain(mut errors: MessageReader<SessionError>, mut ending: ResMut<Ending>) {
    for error in errors.read() {
        platform::report_error(&error.to_string());
        ending.error_exit = match error {
            SessionError::Playback(PlayError::Mismatch(_)) => Exit::Desync,
            SessionError::Connection(error) => error.into(),
            #[cfg(not(target_family = "wasm"))]
            SessionError::Peer(error) => platform::exit_of_peer(error),
            SessionError::Choice(_) => continue,
            _ => Exit::Usage,
        };
    }
}

fn notice_close(
    mut keys: MessageReader<KeyboardInput>,
    mut shortcuts: Local<Shortcuts>,
    mut closed: MessageReader<WindowCloseRequested>,
    mut ending: ResMut<Ending>,
) {
    let quits = keys.read().filter(|key| shortcuts.is_one(key) && key.key_code == KeyCode::KeyQ);
    if closed.read().count() + quits.count() > 0 && !IS_PAGE {
        ending.quit();
    }
}

fn notice_end(
    session: If<Res<Session<Arena>>>,
    status: Res<SessionStatus>,
    timeline: Option<Res<Timeline>>,
    mut ending: ResMut<Ending>,
) {
    let is_replay = replay_bar::is_replay(&session);
    let has_arrived = is_replay && timeline.is_some_and(|it| Some(it.tick) == ending.stop);
    if ending.is_unattended && (status.state.is_over() || has_arrived) {
        ending.quit();
    }
}

fn leave(
    session: Option<ResMut<Session<Arena>>>,
    status: Res<SessionStatus>,
    frame: Res<FrameCount>,
    mut ending: ResMut<Ending>,
) {
    match session {
        Some(mut session) if !status.state.is_over() => session.leave(),
        _ => _ = ending.quit_frame.get_or_insert(frame.0),
    }
}

fn conclude(
    session: Option<Res<Session<Arena>>>,
    reached: Option<Res<ConfirmedTick>>,
    mut ending: ResMut<Ending>,
    frames: Res<FrameCount>,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    let is_ready = matches!(ending.picture, Picture::Done | Picture::Failed);
    if ending.quit_frame.is_none() || !is_ready || ending.verdict.get().is_some() {
        return;
    }
    tracing::debug!("drew {} frames in {:.1?}", frames.0, time.elapsed());
    if let Some(session) = session {
        ending.account(&session, reached.as_deref());
    }
    let exit = match (ending.exit, &ending.picture) {
        (Exit::Success, Picture::Failed) => Exit::Usage,
        (exit, _) => exit,
    };
    ending.verdict.get_or_init(|| exit);
    commands.queue(move |world: &mut World| platform::finish(world, exit));
}
