//! What the menu hears, where it can be, and what it asks for.

use std::path::PathBuf;

use bevy::prelude::Message;
use retick_arena::{Config, Loadout};
use retick_connection::{Address, Fingerprint, RoomSummary};

use crate::request::Request;

/// A key, a button or the mouse, by what it means in a menu.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stroke {
    Up,
    Down,
    Left,
    Right,
    Accept,
    Back,
    /// As `Back`, and it also opens the menu in a match.
    Escape,
    Type(char),
    Erase,
    /// Turns a text's last letter.
    Spin(isize),
    /// The mouse is over this row.
    Point(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Page {
    Main,
    Bots,
    Host,
    Join,
    Browse,
    ListedRoom(ListedRoom),
    Create,
    Peers,
    Fighter,
    Replays,
    Controls,
    Notice { title: &'static str, text: String },
    Password { was_wrong: bool },
    KeyChange(NewKey),
    // The rest are shown in a session.
    Connecting,
    Lobby,
    Fight,
    Results,
    Replay,
    Pause,
}

/// What a button does.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Act {
    Open(Page),
    Back,
    PlayBots,
    Host,
    Join { spectates: bool },
    ListRooms,
    Enter { room: ListedRoom, spectates: bool },
    Create,
    Meet { spectates: bool },
    Watch(PathBuf),
    SendPassword,
    Trust(NewKey),
    ToggleReady,
    StartNow,
    Leave,
    Quit,
}

/// What the menu wants of the rest of the program.
#[derive(Clone, Debug)]
pub(crate) enum Order {
    Launch(Box<Request>),
    /// Pin the key, and only then launch.
    Trust(NewKey, Box<Request>),
    Watch(PathBuf),
    ListRooms(Address),
    ListReplays,
    SetLoadout(Loadout),
    SetConfig(Config),
    SetReady(bool),
    StartNow,
    /// For the replay's bar.
    Steer(Stroke),
    Leave,
    Quit,
}

/// Why a session has ended without being left.
pub(crate) enum Trouble {
    Words { title: &'static str, text: String },
    NeedsPassword,
    KeyChanged(NewKey),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NewKey {
    pub(crate) address: Address,
    pub(crate) pinned: Fingerprint,
    pub(crate) presented: Fingerprint,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ListedRoom {
    pub(crate) address: Address,
    pub(crate) summary: RoomSummary,
}

/// What is known of a relay's rooms.
#[derive(Default)]
pub(crate) enum Listing {
    #[default]
    NotAsked,
    Asking,
    Failed(String),
    Found {
        rooms: Vec<ListedRoom>,
        remark: Option<String>,
    },
}
