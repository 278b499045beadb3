//! The pages that are shown in a room.

use retick_connection::Name;

use super::pages::LOADOUT;
use super::{Act, Control, Extra, Layout, Menu, Note, Page, Presence, Row, View};

impl Menu {
    pub(super) fn lobby(&self) -> View {
        let (room, mut rows) = (&self.room, Vec::new());
        let (has_lobby, plays) = (room.config.is_some(), room.own().is_some());
        if has_lobby && plays {
            let label =
                if room.is_ready() { "Ready! Waiting for the others" } else { "I am ready" };
            let hint = "The round starts when everyone is ready, and two can fight.";
            rows.push(Row::button(label, Act::ToggleReady).hint(hint));
        }
        if room.leads() {
            let hint = "Waits for nobody. Bots take the empty seats.";
            rows.push(Row::button("Start now", Act::StartNow).hint(hint));
        }
        rows.extend(LOADOUT.into_iter().filter(|_| plays).map(|dial| self.dial(dial)));
        rows.extend(self.choices.rule_dials().into_iter().filter(|_| has_lobby).map(|dial| {
            let row = self.dial(dial);
            let locked = |row| Row { control: Control::Locked, ..row }.hint("The leader chooses.");
            if room.leads() { row } else { locked(row) }
        }));
        let is_first = self.session == Some(self.stack.len() - 1);
        rows.push(if is_first { self.leave_row() } else { Row::back() });
        let name = self.request.as_ref().map(|request| &request.room);
        let title = match name.filter(|name| **name != Name::default_room()) {
            Some(name) => format!("Lobby: {name}"),
            None => "Lobby".to_owned(),
        };
        let mut view =
            View::new(Layout::Panel, title, rows).extra(Extra::Room(room.clone().into()));
        let lost = || Note::Alarm("Connection lost. Reconnecting…".into());
        view.notes.extend(room.is_reconnecting.then(lost));
        if has_lobby { view } else { view.note("The match starts when every seat is taken.") }
    }

    pub(super) fn results(&self) -> View {
        let room = &self.room;
        let ready = room.count(Presence::Ready);
        let people = ready + room.count(Presence::Here);
        let is_alone = people + room.count(Presence::Bot) < 2;
        let rematch = match room.is_ready() {
            true if is_alone => "No opponent yet".to_owned(),
            true => format!("Ready: {ready} of {people}"),
            false => "Rematch".to_owned(),
        };
        let rematch = room.own().map(|_| Row::button(rematch, Act::ToggleReady));
        let rows = [Row::link("Lobby", Page::Lobby), self.leave_row()];
        View::new(Layout::Strip, "Results", rematch.into_iter().chain(rows).collect())
    }

    /// A host who leaves takes the relay along.
    fn leave_row(&self) -> Row {
        Row::button(
            if self.room.addresses.is_empty() { "Leave" } else { "Close the room" },
            Act::Leave,
        )
    }

    pub(super) fn pause(&self) -> View {
        let address = self.room.addresses.first();
        let warning = address.map_or("", |_| "You host, so this ends the match for all.");
        let is_fight = self.session.is_some_and(|first| self.stack[first].0 == Page::Fight);
        let goes_on = if is_fight { "No match stops for a menu." } else { "" };
        let rows = vec![
            Row::button("Resume", Act::Back).hint(goes_on),
            Row::link("Controls", Page::Controls),
            Row::button("Leave", Act::Leave).hint(warning),
        ];
        let view = View::new(Layout::Dialog, "Menu", rows);
        address.into_iter().fold(view, |view, at| view.note(format!("Friends join at {at}")))
    }
}
