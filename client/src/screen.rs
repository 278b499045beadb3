//! Which part of the program is showing.

use bevy::prelude::*;
use retick_arena::Arena;
use retick_bridge::{BridgeSystems, ConnectionState, SessionStatus, Timeline};

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Screen {
    /// In no room yet.
    #[default]
    Menu,
    /// In a room whose match has yet to start.
    Lobby,
    /// Countdown, play and results, also of a replay.
    Match,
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
    screen: Res<State<Screen>>,
    mut next: ResMut<NextState<Screen>>,
) {
    let has_begun = timeline.as_ref().is_some_and(|timeline| timeline.tick.0 > 0);
    let wanted = match status.state {
        ConnectionState::Idle | ConnectionState::Connecting => Screen::Menu,
        _ if has_begun => Screen::Match,
        ConnectionState::Playing if timeline.is_some() => Screen::Match,
        ConnectionState::Waiting => Screen::Lobby,
        _ => **screen,
    };
    if wanted != **screen {
        next.set(wanted);
    }
}
