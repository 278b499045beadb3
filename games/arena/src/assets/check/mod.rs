//! Refuses data on which the rules could overflow, divide by zero or never end.

mod fighters;
mod limit;
mod moves;
mod rules;
mod stages;

use retick::ecs::State;

use self::limit::{Checked, require, under};
use super::error::Mistake;
use super::files::{self, CHARACTERS, EQUIPMENT, ITEMS, MOVES, RULES, STYLES};
use crate::{CharacterId, Data, EquipmentId, Id, ItemId, MoveId, StageId, StyleId};

/// In each of the lists of [`Data`].
pub(super) const MAX_ENTRIES: usize = 64;
/// A client's hello carries all the data, and must stay well within what a relay reads.
const MAX_ENCODED_BYTES: usize = 128 << 10;

/// A mistake, with the name of the file that holds it.
type Misfiled = (String, Mistake);

pub(super) fn too_many_entries() -> String {
    format!("there can be at most {MAX_ENTRIES} of these")
}

pub(super) fn data(data: &Data) -> Result<(), Misfiled> {
    rules::rules(&data.rules).map_err(|mistake| (RULES.to_owned(), mistake))?;
    tables::<MoveId>(MOVES, data, moves::attack)?;
    tables::<ItemId>(ITEMS, data, |item| moves::item(item, data))?;
    tables::<CharacterId>(CHARACTERS, data, |character| {
        fighters::character(character, data)?;
        unique_name(character, &data.characters, |other| &other.name)
    })?;
    tables::<StyleId>(STYLES, data, |style| {
        fighters::perk(style)?;
        unique_name(style, &data.styles, |other| &other.name)
    })?;
    tables::<EquipmentId>(EQUIPMENT, data, |gear| {
        fighters::perk(gear)?;
        unique_name(gear, &data.equipment, |other| &other.name)
    })?;

    require("", !data.stages.is_empty(), "there is no stage")
        .map_err(|mistake| (RULES.to_owned(), mistake))?;
    data.stages.iter().enumerate().try_for_each(|(at, stage)| {
        place::<StageId>(data, at)
            .and_then(|()| stages::stage(stage, &data.rules))
            .and_then(|()| unique_name(stage, &data.stages, |other| &other.name))
            .map_err(|mistake| (files::stage_file(&stage.id), mistake))
    })?;
    total_size(data)
}

/// Only stages can add up to this much, so the largest one gets the blame.
fn total_size(data: &Data) -> Result<(), Misfiled> {
    if data.to_bytes().len() <= MAX_ENCODED_BYTES {
        return Ok(());
    }
    let largest = data.stages.iter().max_by_key(|stage| stage.to_bytes().len());
    let file = largest.map_or_else(|| RULES.to_owned(), |stage| files::stage_file(&stage.id));
    let most = MAX_ENCODED_BYTES >> 10;
    let problem = format!("with this stage, the largest, all values come to more than {most} KiB");
    Err((file, Mistake::new("", problem)))
}

/// Checks a file that has a table for each entry.
fn tables<I: Id>(
    file: &str,
    data: &Data,
    check: impl Fn(&I::Entry) -> Checked,
) -> Result<(), Misfiled> {
    let entries = I::list(data);
    let check = |(at, entry)| under(I::text(entry), || place::<I>(data, at).and(check(entry)));
    require("", !entries.is_empty(), "it needs at least one table")
        .and_then(|()| entries.iter().enumerate().try_for_each(check))
        .map_err(|mistake| (file.to_owned(), mistake))
}

/// Whether an entry and its id belong at `at` in their list.
fn place<I: Id>(data: &Data, at: usize) -> Checked {
    let id = |at| I::text(&I::list(data)[at]);
    require("", at < MAX_ENTRIES, too_many_entries())?;
    limit::id("", id(at))?;
    require("", at == 0 || id(at - 1) < id(at), "its id is out of order")
}

/// A menu shows only names, so two entries must not share one.
fn unique_name<T>(entry: &T, all: &[T], name: impl Fn(&T) -> &String) -> Checked {
    let mut earlier = all.iter().take_while(|&other| !std::ptr::eq(other, entry));
    let is_new = earlier.all(|other| name(other) != name(entry));
    require("name", is_new, format_args!("another one is called {:?} too", name(entry)))
}
