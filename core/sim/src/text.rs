//! Text that came from a peer or a file.

/// The most characters that a report keeps of one name, path or value.
const MAX_SHOWN_CHARS: usize = 120;

/// One line that is safe to print. Two different texts stay different.
pub(crate) fn printable(text: &str) -> String {
    if text.chars().count() <= MAX_SHOWN_CHARS && !text.contains(char::is_control) {
        return text.to_owned();
    }
    let mark = format!("… ({:08x})", crc32fast::hash(text.as_bytes()));
    let kept =
        text.chars().filter(|c| !c.is_control()).take(MAX_SHOWN_CHARS - mark.chars().count());
    kept.chain(mark.chars()).collect()
}
