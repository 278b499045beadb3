//! The menus' logic. Strokes and news go in, and a [`View`] and [`Order`]s come out. It touches no
//! window, socket or file.

mod acts;
mod field;
mod pages;
mod room;
mod session_pages;
mod sheet;
mod terms;
#[cfg(test)]
mod tests;
mod view;

use std::path::PathBuf;

use bevy::prelude::Resource;

use self::field::{Field, Texts};
pub(crate) use self::room::{Presence, Room, Sitter};
pub(crate) use self::sheet::{Bar, Sheet};
pub(crate) use self::terms::{Act, ListedRoom, Listing, NewKey, Order, Page, Stroke, Trouble};
pub(crate) use self::view::{Control, Extra, Layout, Note, Row, View};
use crate::choices::{Choices, Dial, turned};
use crate::request::{Place, Request};
use crate::settings::Settings;

#[derive(Resource)]
pub(crate) struct Menu {
    pub(crate) choices: Choices,
    pub(crate) listing: Listing,
    /// Each one's title and file, newest first.
    pub(crate) replays: Vec<(String, PathBuf)>,
    texts: Texts,
    /// The open pages, each with its focus. The first is the main one.
    stack: Vec<(Page, usize)>,
    /// Where the session's first page is in the stack, while there is a session.
    session: Option<usize>,
    /// The last one, to try again with a password or a new key.
    request: Option<Request>,
    room: Room,
    /// What the session says of itself until it has a room.
    progress: String,
    /// What is wrong with the page's fields, until the next stroke.
    complaint: Option<String>,
    orders: Vec<Order>,
}

impl Menu {
    pub(crate) fn new(choices: Choices, settings: &Settings) -> Self {
        let mut texts = Texts::default();
        texts.set(Field::Name, &settings.name);
        texts.set(Field::Address, &settings.address);
        texts.set(Field::Server, &settings.signalling_server);
        Self {
            choices,
            listing: Listing::default(),
            replays: Vec::new(),
            texts,
            stack: vec![(Page::Main, 0)],
            session: None,
            request: None,
            room: Room::default(),
            progress: String::new(),
            complaint: None,
            orders: Vec::new(),
        }
    }

    pub(crate) fn settings(&self) -> Settings {
        let text = |field| self.texts.get(field).trim().to_owned();
        Settings {
            name: text(Field::Name),
            address: text(Field::Address),
            signalling_server: text(Field::Server),
            ..self.choices.settings()
        }
    }

    pub(crate) fn page(&self) -> &Page {
        &self.top().0
    }

    pub(crate) fn view(&self) -> View {
        let (page, focus) = self.top();
        let mut view = self.describe(page);
        view.focus = (*focus).min(view.rows.len().saturating_sub(1));
        view.notes.extend(self.complaint.as_deref().map(|text| Note::Alarm(sentence(text))));
        view
    }

    pub(crate) fn has_orders(&self) -> bool {
        !self.orders.is_empty()
    }

    pub(crate) fn take_orders(&mut self) -> Vec<Order> {
        std::mem::take(&mut self.orders)
    }

    pub(crate) fn press(&mut self, stroke: Stroke) {
        if !matches!(stroke, Stroke::Point(_)) {
            self.complaint = None;
        }
        let view = self.view();
        let control = view.focused().map(|row| row.control.clone());
        let is_strip = view.layout == Layout::Strip;
        let moved = |by| turned(view.focus, by, view.rows.len());
        match (stroke, control) {
            (Stroke::Escape, _) | (Stroke::Back, Some(_)) => self.back(),
            (_, None) if *self.page() == Page::Replay => self.orders.push(Order::Steer(stroke)),
            (_, None) => {}
            (Stroke::Point(row), _) => self.focus(row),
            (Stroke::Up, _) => self.focus(moved(-1)),
            (Stroke::Down, _) => self.focus(moved(1)),
            (Stroke::Left, _) if is_strip => self.focus(moved(-1)),
            (Stroke::Right, _) if is_strip => self.focus(moved(1)),
            (Stroke::Type(letter), Some(Control::Text(field, _))) => self.texts.push(field, letter),
            (Stroke::Erase, Some(Control::Text(field, _))) => _ = self.texts.pop(field),
            (Stroke::Spin(by), Some(Control::Text(field, _))) => self.texts.spin(field, by),
            (Stroke::Left, Some(Control::Dial(dial))) => self.turn(dial, -1),
            (Stroke::Right | Stroke::Accept, Some(Control::Dial(dial))) => self.turn(dial, 1),
            (Stroke::Accept, Some(Control::Button(act) | Control::Text(_, act))) => {
                self.complaint = self.perform(act).err();
            }
            _ => {}
        }
    }

    /// Notes that a session has been asked for. A replay has no request.
    pub(crate) fn begin(&mut self, request: Option<Request>) {
        self.close_session();
        self.session = Some(self.stack.len());
        self.set_progress("connecting");
        self.open(if request.is_some() { Page::Connecting } else { Page::Replay });
        self.request = request;
    }

    /// Shows the page for where the session stands. The menu in a match stays open over it.
    pub(crate) fn follow(&mut self, page: Page) {
        let Some(first) = self.session.filter(|first| self.stack[*first].0 != page) else { return };
        let is_alone = self.request.as_ref().is_some_and(|it| it.place == Place::Private);
        if is_alone && page == Page::Lobby {
            // Bots keep nobody waiting.
            return;
        }
        self.stack[first] = (page, 0);
        if !matches!(self.stack.get(first + 1), Some((Page::Pause, _))) {
            self.stack.truncate(first + 1);
        }
    }

    pub(crate) fn set_room(&mut self, room: Room) {
        // The leader's own choice is ahead of the relay's echo of it.
        if let Some(config) = room.config.filter(|_| !self.room.leads()) {
            self.choices.config = config;
        }
        self.room = room;
    }

    pub(crate) fn set_progress(&mut self, phrase: &str) {
        phrase.clone_into(&mut self.progress);
    }

    pub(crate) fn is_in_session(&self) -> bool {
        self.session.is_some()
    }

    /// Returns to the page from which the session began.
    pub(crate) fn close_session(&mut self) {
        let Some(first) = self.session.take() else { return };
        self.stack.truncate(first);
        self.room = Room::default();
        if *self.page() == Page::Browse {
            // The list is as old as the session. The address was good enough for it.
            _ = self.list_rooms();
        }
    }

    /// The session is over, and the player is told why.
    pub(crate) fn fail(&mut self, trouble: Trouble) {
        self.close_session();
        let was_wrong = self.request.as_ref().is_some_and(|it| it.password.is_some());
        self.open(match trouble {
            Trouble::Words { title, text } => Page::Notice { title, text },
            Trouble::NeedsPassword => Page::Password { was_wrong },
            Trouble::KeyChanged(key) => Page::KeyChange(key),
        });
    }

    /// Shows a message over whatever is open.
    pub(crate) fn tell(&mut self, title: &'static str, text: String) {
        self.open(Page::Notice { title, text });
    }

    fn top(&self) -> &(Page, usize) {
        self.stack.last().expect("the main page is never closed")
    }

    fn focus(&mut self, row: usize) {
        self.stack.last_mut().expect("the main page is never closed").1 = row;
    }

    fn open(&mut self, page: Page) {
        self.stack.push((page, 0));
    }

    fn back(&mut self) {
        self.texts.set(Field::Password, "");
        match self.page() {
            Page::Main => {}
            Page::Connecting => self.orders.push(Order::Leave),
            _ if self.session == Some(self.stack.len() - 1) => self.open(Page::Pause),
            _ => _ = self.stack.pop(),
        }
    }

    fn turn(&mut self, dial: Dial, by: isize) {
        let (loadout, config) = (self.choices.loadout, self.choices.config);
        self.choices.turn(dial, by);
        if self.is_in_session() && self.choices.loadout != loadout {
            self.orders.push(Order::SetLoadout(self.choices.loadout));
        }
        if self.is_in_session() && self.choices.config != config {
            self.orders.push(Order::SetConfig(self.choices.config));
        }
    }
}

/// An error's phrase, with a capital and a full stop.
fn sentence(phrase: &str) -> String {
    let mut letters = phrase.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}
