//! Tells the menu how the session is doing.

use bevy::prelude::*;
use retick_arena::Arena;
use retick_bridge::{ConnectionState, MatchLobby, Session, SessionError, SessionStatus, Timeline};
use retick_connection::RoomPhase;

use super::errands::end_session;
use super::model::{Menu, NewKey, Page, Room, Trouble};
use crate::Screen;
use crate::ending::Ending;
use crate::replay_bar;

pub(super) fn follow_session(
    session: If<Res<Session<Arena>>>,
    mut errors: MessageReader<SessionError>,
    (status, lobby): (Res<SessionStatus>, Res<MatchLobby<Arena>>),
    (screen, timeline): (Res<State<Screen>>, Option<Res<Timeline>>),
    ending: Res<Ending>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let is_replay = replay_bar::is_replay(&session);
    let error = errors.read().filter(|it| !matches!(it, SessionError::Choice(_))).last();
    let trouble = match error {
        #[cfg(not(target_family = "wasm"))]
        Some(SessionError::Peer(error)) => {
            let (title, text) = crate::desktop::peer_trouble(error, &session, **screen);
            Some(Trouble::Words { title, text })
        }
        Some(error) => Some(trouble(error, is_replay, **screen)),
        None => (status.state == ConnectionState::Ended && !is_replay).then(|| Trouble::Words {
            title: "The match is over",
            text: match status.is_peer_to_peer {
                true => status.text.clone(),
                false => "the relay has played its last tick".to_owned(),
            },
        }),
    };
    if let Some(trouble) = trouble.filter(|_| !ending.is_last_session()) {
        commands.queue(end_session);
        return menu.fail(trouble);
    }
    let Some(lobby) = lobby.get() else { return menu.set_progress(&status.text) };
    menu.set_room(Room::of(lobby, &status));

    let offers_rematch = lobby.phase == RoomPhase::Results && lobby.config.is_some();
    match Screen::of_session(&status, timeline.as_deref()) {
        None | Some(Screen::Menu) => {}
        Some(Screen::Lobby) => menu.follow(Page::Lobby),
        Some(Screen::Match) if offers_rematch => menu.follow(Page::Results),
        Some(Screen::Match) => menu.follow(Page::Fight),
    }
}

fn trouble(error: &SessionError, is_replay: bool, screen: Screen) -> Trouble {
    if let Some(change) = error.key_change() {
        let (pinned, presented) = (change.pinned, change.presented);
        return Trouble::KeyChanged(NewKey { address: change.address, pinned, presented });
    }
    let title = match screen {
        _ if error.needs_password() => return Trouble::NeedsPassword,
        _ if is_replay => "The replay cannot go on",
        #[cfg(not(target_family = "wasm"))]
        _ if matches!(error, SessionError::Host(_)) => "Could not start",
        Screen::Menu => "Could not connect",
        Screen::Lobby | Screen::Match => "The connection has ended",
    };
    Trouble::Words { title, text: error.to_string() }
}
