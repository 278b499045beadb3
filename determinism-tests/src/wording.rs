//! Phrases that several results share.

use std::fmt;

use retick::ecs::Difference;

const MAX_SHOWN_DIFFERENCES: usize = 8;

/// One indented line for each of the first few, with each value after the name of its side.
pub(crate) fn write_differences(
    f: &mut fmt::Formatter<'_>,
    differences: &[Difference],
    [left_side, right_side]: [&str; 2],
) -> fmt::Result {
    for difference in differences.iter().take(MAX_SHOWN_DIFFERENCES) {
        let Difference { entity, type_name, field, left, right, .. } = difference;
        let entity = entity.map(|entity| format!("entity {entity}, ")).unwrap_or_default();
        let [left, right] = [left, right].map(|value| value.as_deref().unwrap_or("absent"));
        let path = field_path(type_name, field);
        let line = format!("{entity}{path}: {left_side} {left}, {right_side} {right}");
        write!(f, "\n  {}", one_line(&line))?;
    }
    match differences.len().saturating_sub(MAX_SHOWN_DIFFERENCES) {
        0 => Ok(()),
        more => write!(f, "\n  and {more} more"),
    }
}

pub(crate) fn field_path(type_name: &str, field: &str) -> String {
    let dot = if field.is_empty() || field.starts_with('[') { "" } else { "." };
    format!("{type_name}{dot}{field}")
}

/// Text from a file must not steer the terminal.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(char::is_control, "?")
}
