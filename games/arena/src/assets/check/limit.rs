//! The ranges of numbers, and checks that every kind of file shares.

use retick::prelude::*;

use crate::assets::error::Mistake;
use crate::{Data, MoveId};

pub(super) type Checked = Result<(), Mistake>;

/// The least and the most. They are text so that they round exactly as a file's numbers do.
#[derive(Clone, Copy)]
pub(super) struct Limit(pub(super) &'static str, pub(super) &'static str);

pub(super) const SHARE: Limit = Limit("0", "1");
pub(super) const FACTOR: Limit = Limit("0.25", "4");
pub(super) const RATE: Limit = Limit("0", "100");
pub(super) const AMOUNT: Limit = Limit("0", "1000");
pub(super) const SIZE: Limit = Limit("0.05", "100");
pub(super) const DISTANCE: Limit = Limit("0", "100");
pub(super) const COORDINATE: Limit = Limit("-100", "100");
pub(super) const SPEED: Limit = Limit("0", "100");
pub(super) const VELOCITY: Limit = Limit("-100", "100");
pub(super) const ACCELERATION: Limit = Limit("0", "1000");
pub(super) const ANGLE: Limit = Limit("0", "180");
/// Up to ten seconds.
pub(super) const TICKS: Limit = Limit("0", "600");
pub(super) const SOME_TICKS: Limit = Limit("1", "600");
/// Up to five minutes.
pub(super) const LONG_TICKS: Limit = Limit("0", "18000");
pub(super) const SOME_LONG_TICKS: Limit = Limit("1", "18000");

const MAX_ID_BYTES: usize = 24;
const MAX_NAME_CHARACTERS: usize = 24;
const MAX_DESCRIPTION_CHARACTERS: usize = 120;

/// Checks fields of `$owner`, each against its [`Limit`], under their own names.
macro_rules! numbers {
    ($owner:expr; $($key:ident: $limit:expr),+ $(,)?) => {
        $(number(stringify!($key), $owner.$key, $limit)?;)+
    };
}
pub(super) use numbers;

pub(super) fn require(key: &str, holds: bool, problem: impl std::fmt::Display) -> Checked {
    if holds { Ok(()) } else { Err(Mistake::new(key, problem)) }
}

/// Runs the checks of a table's or list's contents.
pub(super) fn under(key: &str, check: impl FnOnce() -> Checked) -> Checked {
    check().map_err(|mistake| mistake.under(key))
}

pub(super) fn number(key: &str, value: impl Into<Fixed>, Limit(least, most): Limit) -> Checked {
    let parse = |limit: &str| limit.parse::<Fixed>().expect("a limit is a number");
    let value = value.into();
    let is_within = (parse(least)..=parse(most)).contains(&value);
    require(key, is_within, format_args!("it must be from {least} to {most}, not {value}"))
}

pub(super) fn point(key: &str, point: Vec3) -> Checked {
    list(key, &[point.x, point.y, point.z], 3, 3, |&part| number("", part, COORDINATE))
}

pub(super) fn list<T>(
    key: &str,
    items: &[T],
    least: usize,
    most: usize,
    check: impl Fn(&T) -> Checked,
) -> Checked {
    let count = items.len();
    let problem = format_args!("it must have from {least} to {most} entries, not {count}");
    require(key, (least..=most).contains(&count), problem)?;
    let mut items = items.iter().enumerate();
    items.try_for_each(|(at, item)| under(&format!("{key}[{at}]"), || check(item)))
}

/// Text that flags, file names and code refer to.
pub(super) fn id(key: &str, text: &str) -> Checked {
    let is_plain = text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'));
    let problem = format_args!("{text:?} must be 1 to {MAX_ID_BYTES} of a-z, 0-9, _ and -");
    require(key, is_plain && (1..=MAX_ID_BYTES).contains(&text.len()), problem)
}

pub(super) fn name(text: &str) -> Checked {
    require("name", !text.trim().is_empty(), "it must not be blank")?;
    line("name", text, MAX_NAME_CHARACTERS)
}

pub(super) fn description(text: &str) -> Checked {
    line("description", text, MAX_DESCRIPTION_CHARACTERS)
}

fn line(key: &str, text: &str, most: usize) -> Checked {
    let fits = text.chars().count() <= most && !text.contains(char::is_control);
    require(key, fits, format_args!("it must be one line of at most {most} characters"))
}

pub(super) fn reference(key: &str, id: MoveId, data: &Data) -> Checked {
    require(key, data.get(id).is_some(), "there is no such move")
}
