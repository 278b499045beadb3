//! Why a connection is turned away or ended.

use std::fmt::Display;

use retick_protocol::{CloseKind, CloseReason};

/// What the client is told, and what the metrics count.
#[derive(Clone, Debug)]
pub(super) struct Parting {
    pub(super) reason: CloseReason,
    /// The setting whose limit was reached.
    limit: Option<&'static str>,
}

impl Parting {
    pub(super) fn new(kind: CloseKind, detail: impl Display) -> Self {
        CloseReason::with_detail(kind, detail).into()
    }

    pub(super) fn full(limit: &'static str, detail: impl Display) -> Self {
        Self::new(CloseKind::RelayFull, detail).at(limit)
    }

    pub(super) fn at(self, limit: &'static str) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// One of a fixed set, whatever a client sends.
    pub(super) fn label(&self) -> String {
        self.limit.map_or_else(|| snake_case(&format!("{:?}", self.reason.kind())), str::to_owned)
    }
}

impl From<CloseReason> for Parting {
    fn from(reason: CloseReason) -> Self {
        Self { reason, limit: None }
    }
}

fn snake_case(name: &str) -> String {
    let mut label = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !label.is_empty() {
            label.push('_');
        }
        label.push(letter.to_ascii_lowercase());
    }
    label
}
