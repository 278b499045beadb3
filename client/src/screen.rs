//! Which part of the program is showing.

use bevy::prelude::*;
use retick_arena::Arena;
use retick_bridge::{BridgeSystems, ConnectionState, SessionStatus, Timeline};

use crate::menu::{Menu, Page};

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Screen {
    /// In no room yet.
    #[default]
    Menu,
    /// In a room, choosing for its first round or its next.
    Lobby,
    /// Countdown, play and results, also of a replay.
    Match,
}

impl Screen {
    /// What the session calls for. `None` while it is in trouble before its first tick.
    pub(crate) fn of_session(status: &SessionStatus, timeline: Option<&Timeline>) -> Option<Self> {
        match (status.state, timeline) {
            (ConnectionState::Idle | ConnectionState::Connecting, _) => Some(Self::Menu),
            (_, Some(timeline)) if timeline.tick.0 > 0 => Some(Self::Match),
            (ConnectionState::Playing, Some(_)) => Some(Self::Match),
            (ConnectionState::Waiting, _) => Some(Self::Lobby),
            _ => None,
        }
    }
}

/// The game whose data names what is shown. While a replay plays, it has the replay's data.
#[derive(Resource, Deref)]
pub(crate) struct LoadedArena(pub(crate) Arena);

pub(crate) fn plugin(app: &mut App) {
    app.init_state::<Screen>().add_systems(PreUpdate, follow.after(BridgeSystems::Mirror));
}

fn follow(
    status: Res<SessionStatus>,
    timeline: Option<Res<Timeline>>,
    menu: Option<Res<Menu>>,
    screen: Res<State<Screen>>,
    mut next: ResMut<NextState<Screen>>,
) {
    let wanted = match Screen::of_session(&status, timeline.as_deref()) {
        Some(Screen::Match) if menu.is_some_and(|it| *it.page() == Page::Lobby) => Screen::Lobby,
        wanted => wanted.unwrap_or(**screen),
    };
    if wanted != **screen {
        next.set(wanted);
    }
}
