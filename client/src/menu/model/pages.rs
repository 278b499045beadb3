//! The rows and the words of each page.

use retick_connection::{Fingerprint, RoomPhase, RoomSummary};

use super::field::Field;
use super::{
    Act, Control, Extra, Layout, ListedRoom, Listing, Menu, NewKey, Note, Page, Row, Sheet, View,
    sentence,
};
use crate::choices::{Dial, Reading};
use crate::platform::IS_PAGE;
use crate::request::Place;

/// The main list. A new way to play is a line here, a [`Page`] and its rows.
const MAIN: [(&str, Page, &str); 8] = [
    ("Play against bots", Page::Bots, "A match on this machine, at once."),
    ("Host a match", Page::Host, "Friends join by this machine's address."),
    ("Join by address", Page::Join, "Join a friend who hosts, or a relay."),
    ("Browse rooms", Page::Browse, "See who is playing on a relay."),
    ("Play peer to peer", Page::Peers, "No relay: the machines talk to each other."),
    ("Your fighter", Page::Fighter, "Name, character, style and equipment."),
    ("Watch a replay", Page::Replays, "Matches that this machine has recorded."),
    ("Controls", Page::Controls, "Keyboard, mouse and gamepad."),
];
/// A browser's page cannot listen, has no peers and keeps no files.
const MAIN_OF_PAGE: [(&str, Page, &str); 5] = [
    ("Play against bots", Page::Bots, "A match in this tab, at once."),
    ("Join a room", Page::Join, "Meet your friends on a relay."),
    ("Browse rooms", Page::Browse, "See who is playing on a relay, or open a room."),
    ("Your fighter", Page::Fighter, "Name, character, style and equipment."),
    ("Controls", Page::Controls, "Keyboard, mouse and gamepad."),
];
pub(super) const LOADOUT: [Dial; 3] = [Dial::Character, Dial::Style, Dial::Equipment];

impl Menu {
    pub(super) fn describe(&self, page: &Page) -> View {
        let dialog = |title: &str, rows| View::new(Layout::Dialog, title, rows);
        match page {
            Page::Main => {
                let list = if IS_PAGE { MAIN_OF_PAGE.to_vec() } else { MAIN.to_vec() };
                let rows =
                    list.into_iter().map(|(label, to, hint)| Row::link(label, to).hint(hint));
                let rows = rows.chain((!IS_PAGE).then(|| Row::button("Quit", Act::Quit)));
                View::new(Layout::Front, "Retick Arena", rows.collect())
            }
            Page::Bots => {
                let dials =
                    [Dial::Bots].into_iter().chain(LOADOUT).chain(self.choices.rule_dials());
                let rows = [Row::button("Fight!", Act::PlayBots)].into_iter();
                let rows = rows.chain(dials.map(|dial| self.dial(dial)));
                let view = self.panel("Play against bots", rows);
                View { extra: self.plate(&view), ..view }
            }
            Page::Host => {
                let port = self.text(Field::Port, Act::Host).hint(
                    "A UDP port, or an address with one. Beyond your own network, your router \
                     must pass it on.",
                );
                let open = Row::button("Open the lobby", Act::Host)
                    .hint("It shows the address to give to your friends.");
                let rows = [open, self.name(Act::Host)].into_iter();
                self.panel("Host a match", rows.chain(self.room_rows(Act::Host)).chain([port]))
            }
            Page::Join => {
                let join = Act::Join { spectates: false };
                let room = self.text(Field::Room, join.clone());
                let (title, address_hint, room_hint) = match IS_PAGE {
                    true => (
                        "Join a room",
                        "The relay's host and web port.",
                        "The first to name a room opens it.",
                    ),
                    false => (
                        "Join by address",
                        "The host's lobby shows it.",
                        "Leave it empty to join a friend who hosts.",
                    ),
                };
                let rows = [
                    self.text(Field::Address, join.clone()).hint(address_hint),
                    self.name(join.clone()),
                    room.hint(room_hint),
                    Row::button("Join", join),
                    Row::button("Spectate", Act::Join { spectates: true }),
                ];
                self.panel(title, rows)
            }
            Page::Browse => self.browse(),
            Page::ListedRoom(room) => listed_room(room),
            Page::Create => {
                let rows = [self.text(Field::Room, Act::Create)].into_iter();
                let rows = rows.chain(self.room_rows(Act::Create));
                self.panel("Create a room", rows.chain([Row::button("Create", Act::Create)]))
            }
            Page::Peers => self.peers(),
            Page::Fighter => {
                let dials = LOADOUT.map(|dial| self.dial(dial));
                let view =
                    self.panel("Your fighter", [self.name(Act::Back)].into_iter().chain(dials));
                View { extra: self.plate(&view), ..view }
            }
            Page::Replays => {
                let rows = self.replays.iter();
                let rows = rows.map(|(title, path)| Row::button(title, Act::Watch(path.clone())));
                let view = self.panel("Watch a replay", rows);
                match self.replays.is_empty() {
                    true => view.note("None yet. Play against bots or host a match to record one."),
                    false => view,
                }
            }
            Page::Controls => dialog("Controls", vec![Row::back()]).extra(Extra::Controls),
            Page::Notice { title, text } => dialog(title, vec![Row::back()]).note(sentence(text)),
            Page::Password { was_wrong } => {
                let rows = vec![
                    self.text(Field::Password, Act::SendPassword),
                    Row::button("Join", Act::SendPassword),
                    Row::back(),
                ];
                let mut view = dialog("Password", rows).note("This room takes a password.");
                view.notes.extend(was_wrong.then(|| Note::Alarm("That was not it.".into())));
                view
            }
            Page::KeyChange(key) => key_change(key),
            Page::Connecting => {
                let view = dialog("Connecting…", vec![Row::button("Cancel", Act::Leave)]);
                match self.request.as_ref().map(|request| &request.place) {
                    Some(Place::Relay(address)) => view.note(format!("Calling {address}")),
                    Some(Place::Peers(_)) => view.note(sentence(&self.progress)),
                    _ => View::new(Layout::Hidden, "Starting", Vec::new()),
                }
            }
            Page::Lobby => self.lobby(),
            Page::Fight => View::new(Layout::Hidden, "Fight", Vec::new()),
            Page::Replay => View::new(Layout::Hidden, "Replay", Vec::new()),
            Page::Results => self.results(),
            Page::Pause => self.pause(),
        }
    }

    fn panel(&self, title: &str, rows: impl IntoIterator<Item = Row>) -> View {
        let rows = rows.into_iter().chain([Row::back()]).collect();
        View::new(Layout::Panel, title, rows)
    }

    /// The plate for what is being chosen.
    fn plate(&self, view: &View) -> Extra {
        match view.rows.get(self.top().1).map(|row| &row.control) {
            Some(Control::Dial(Dial::Stage)) => {
                let Reading { value, hint, .. } = self.choices.read(Dial::Stage);
                Extra::Arena(value, hint.to_owned())
            }
            _ => Extra::Fighter(Box::new(Sheet::of(&self.choices))),
        }
    }

    pub(super) fn dial(&self, dial: Dial) -> Row {
        let Reading { label, value, hint } = self.choices.read(dial);
        Row::new(label, value, Control::Dial(dial)).hint(hint)
    }

    fn text(&self, field: Field, act: Act) -> Row {
        Row::new(field.label(), self.texts.shown(field), Control::Text(field, act))
    }

    fn name(&self, act: Act) -> Row {
        self.text(Field::Name, act).hint("With a name, you get your seat back after a restart.")
    }

    fn room_rows(&self, act: Act) -> [Row; 3] {
        let password =
            self.text(Field::NewPassword, act).hint("Only those who know it can come in.");
        [self.dial(Dial::Seats), self.dial(Dial::Fill), password]
    }

    fn peers(&self) -> View {
        let meet = Act::Meet { spectates: false };
        let text = |field, hint| self.text(field, meet.clone()).hint(hint);
        let rules = "The choice of the name that comes first counts.";
        let rows = [
            text(Field::Server, "A relay run with --signal. It only introduces you."),
            text(Field::Room, "Agree on one with your friends."),
            text(Field::Name, "The others see it."),
            self.dial(Dial::Peers),
            self.dial(Dial::Spectators),
            self.dial(Dial::Stage).hint(rules),
            self.dial(Dial::Rule).hint(rules),
            Row::button("Play", meet.clone()).hint("The match starts when everyone is there."),
            Row::button("Spectate", Act::Meet { spectates: true }),
        ];
        self.panel("Play peer to peer", rows)
    }

    fn browse(&self) -> View {
        let mut rows = vec![
            self.text(Field::Address, Act::ListRooms),
            Row::button("List its rooms", Act::ListRooms),
            Row::link("Create a room", Page::Create),
        ];
        let note = match &self.listing {
            Listing::NotAsked => None,
            Listing::Asking => Some(Note::Plain("Asking the relay…".into())),
            Listing::Failed(cause) => Some(Note::Alarm(sentence(cause))),
            Listing::Found { rooms, remark } => {
                rows.extend(rooms.iter().map(|room| {
                    let RoomSummary { name, seats, free_seats, .. } = &room.summary;
                    let control = Control::Button(Act::Open(Page::ListedRoom(room.clone())));
                    let lock = if room.summary.needs_password { "locked · " } else { "" };
                    let value = format!("{lock}{free_seats} of {seats} free");
                    Row::new(name, value, control).hint(about(&room.summary))
                }));
                let empty = rooms.is_empty().then(|| "No rooms are open there.".to_owned());
                remark.clone().or(empty).map(Note::Plain)
            }
        };
        View { notes: note.into_iter().collect(), ..self.panel("Browse rooms", rows) }
    }
}

fn about(room: &RoomSummary) -> String {
    let phase = match room.phase {
        RoomPhase::Lobby => "In the lobby",
        RoomPhase::Playing => "Fighting",
        RoomPhase::Results => "Between rounds",
        _ => "Over",
    };
    let lock = if room.needs_password { " · takes a password" } else { "" };
    format!("{phase} · {} playing · {} watching{lock}", room.players, room.spectators)
}

fn listed_room(room: &ListedRoom) -> View {
    let enter = |label, spectates| Row::button(label, Act::Enter { room: room.clone(), spectates });
    // A full room may be keeping this player's seat.
    let join = enter(if room.summary.free_seats > 0 { "Join" } else { "Return to my seat" }, false);
    let rows = vec![join, enter("Spectate", true), Row::back()];
    View::new(Layout::Dialog, &room.summary.name, rows).note(about(&room.summary))
}

fn key_change(key: &NewKey) -> View {
    let rows = vec![
        Row::button("Do not connect", Act::Back),
        Row::button("Trust the new key", Act::Trust(key.clone())),
    ];
    let mut view = View::new(Layout::Dialog, "The relay's key has changed", rows).note(format!(
        "Either {} has a new key, or something else answers there. Trust it only if its host \
         confirms the new one.",
        key.address
    ));
    view.notes.push(Note::Key("It was", grouped(key.pinned)));
    view.notes.push(Note::Key("It is now", grouped(key.presented)));
    view
}

/// Two lines of four groups, to read aloud.
fn grouped(fingerprint: Fingerprint) -> String {
    let digits = fingerprint.to_string();
    let groups: Vec<_> = (0..digits.len()).step_by(8).map(|at| &digits[at..at + 8]).collect();
    groups.chunks(4).map(|line| line.join(" ")).collect::<Vec<_>>().join("\n")
}
