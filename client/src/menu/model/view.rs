//! What a page shows, as plain data for the drawing and the tests.

use std::fmt;

use super::field::Field;
use super::room::Room;
use super::{Act, Page, Sheet};
use crate::choices::Dial;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct View {
    pub(crate) layout: Layout,
    pub(crate) title: String,
    pub(crate) notes: Vec<Note>,
    pub(crate) rows: Vec<Row>,
    pub(crate) focus: usize,
    pub(crate) extra: Extra,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layout {
    /// Nothing but the match.
    Hidden,
    /// The panel, under the game's name.
    Front,
    /// Along the left edge.
    Panel,
    /// In the middle, over a dimmed picture.
    Dialog,
    /// Buttons along the bottom.
    Strip,
}

/// What is shown besides the rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Extra {
    None,
    Controls,
    Fighter(Box<Sheet>),
    /// Its name and description.
    Arena(String, String),
    Room(Box<Room>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Note {
    Plain(String),
    Alarm(String),
    /// A heading, and a key's digits in groups.
    Key(&'static str, String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub(crate) label: String,
    pub(crate) value: String,
    /// Shown while it has the focus.
    pub(crate) hint: String,
    pub(crate) control: Control,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Control {
    Button(Act),
    Dial(Dial),
    /// Accepting the text does the act.
    Text(Field, Act),
    /// Another player's choice.
    Locked,
}

impl View {
    pub(super) fn new(layout: Layout, title: impl Into<String>, rows: Vec<Row>) -> Self {
        Self { layout, title: title.into(), notes: Vec::new(), rows, focus: 0, extra: Extra::None }
    }

    pub(super) fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(Note::Plain(text.into()));
        self
    }

    pub(super) fn extra(self, extra: Extra) -> Self {
        Self { extra, ..self }
    }

    pub(crate) fn focused(&self) -> Option<&Row> {
        self.rows.get(self.focus)
    }
}

impl Row {
    pub(super) fn new(
        label: impl Into<String>,
        value: impl Into<String>,
        control: Control,
    ) -> Self {
        Self { label: label.into(), value: value.into(), hint: String::new(), control }
    }

    pub(super) fn button(label: impl Into<String>, act: Act) -> Self {
        Self::new(label, "", Control::Button(act))
    }

    pub(super) fn link(label: &str, page: Page) -> Self {
        Self::button(label, Act::Open(page))
    }

    pub(super) fn back() -> Self {
        Self::button("Back", Act::Back)
    }

    pub(super) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }
}

/// All its words on one line, with the focus in brackets.
impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title)?;
        for note in &self.notes {
            match note {
                Note::Plain(text) | Note::Alarm(text) => write!(f, " | {text}")?,
                Note::Key(heading, digits) => {
                    write!(f, " | {heading}: {}", digits.replace('\n', " "))?
                }
            }
        }
        for (index, Row { label, value, .. }) in self.rows.iter().enumerate() {
            let text = if value.is_empty() { label.clone() } else { format!("{label}: {value}") };
            if index == self.focus { write!(f, " | [{text}]")? } else { write!(f, " | {text}")? }
        }
        Ok(())
    }
}
