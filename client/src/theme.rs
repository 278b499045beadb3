//! The colours, the font and the sizes that the HUD and the menus share.

use bevy::asset::uuid_handle;
use bevy::prelude::*;
use retick::Seat;

/// The window that all sizes are meant for. In any other, `UiScale` makes at least this much fit.
pub(crate) const DESIGN_SIZE: Vec2 = Vec2::new(1280.0, 720.0);
const MIN_SCALE: f32 = 0.25;

pub(crate) const PANEL: Color = Color::srgba(0.06, 0.06, 0.15, 0.99);
/// A button or a row, on a panel.
pub(crate) const RAISED: Color = Color::srgb(0.17, 0.18, 0.34);
/// Outlines, the empty part of a bar, and whatever is dark on a bright ground.
pub(crate) const INK: Color = Color::srgb(0.02, 0.02, 0.07);
pub(crate) const TEXT: Color = Color::srgb(0.98, 0.98, 1.0);
pub(crate) const FAINT_TEXT: Color = Color::srgb(0.70, 0.73, 0.87);
pub(crate) const ACCENT: Color = Color::srgb(1.0, 0.79, 0.16);
pub(crate) const GOOD: Color = Color::srgb(0.36, 0.87, 0.45);
pub(crate) const ALARM: Color = Color::srgb(1.0, 0.38, 0.34);

// Each size of text costs a glyph atlas, so there are few.
pub(crate) const TINY: f32 = 13.0;
pub(crate) const SMALL: f32 = 16.0;
pub(crate) const BODY: f32 = 20.0;
pub(crate) const HEADING: f32 = 30.0;
pub(crate) const TITLE: f32 = 56.0;

const SEATS: [(&str, Color); 8] = [
    ("Red", Color::srgb(0.95, 0.24, 0.22)),
    ("Blue", Color::srgb(0.18, 0.52, 1.0)),
    ("Yellow", Color::srgb(1.0, 0.80, 0.12)),
    ("Green", Color::srgb(0.22, 0.78, 0.32)),
    ("Purple", Color::srgb(0.66, 0.38, 0.98)),
    ("Orange", Color::srgb(1.0, 0.52, 0.12)),
    ("Cyan", Color::srgb(0.15, 0.85, 0.88)),
    ("Pink", Color::srgb(1.0, 0.50, 0.76)),
];

/// Bevy's own font stays the default, since the network overlay needs even columns.
const FONT: Handle<Font> = uuid_handle!("6f1d0c52-83b7-4e0a-9c41-5a7be2d3f918");
const FONT_FILE: &[u8] = include_bytes!("../fonts/Quicksand-Bold.ttf");

pub(crate) fn plugin(app: &mut App) {
    let mut fonts = app.world_mut().resource_mut::<Assets<Font>>();
    fonts.insert(&FONT, Font::from_bytes(FONT_FILE.to_vec())).expect("a UUID is never stale");
    app.add_systems(Update, scale_to_window);
}

fn scale_to_window(window: Single<&Window, Changed<Window>>, mut scale: ResMut<UiScale>) {
    let wanted = (window.size() / DESIGN_SIZE).min_element().max(MIN_SCALE);
    if scale.0 != wanted {
        scale.0 = wanted;
    }
}

pub(crate) fn seat_color(seat: Seat) -> Color {
    SEATS[seat.index() % SEATS.len()].1
}

/// The seat's colour, light enough to write with on a panel.
pub(crate) fn seat_text_color(seat: Seat) -> Color {
    seat_color(seat).mix(&TEXT, 0.3)
}

/// The name of the seat's colour.
pub(crate) fn seat_name(seat: Seat) -> &'static str {
    SEATS[seat.index() % SEATS.len()].0
}

pub(crate) fn font(size: f32) -> TextFont {
    TextFont { font: FONT.into(), font_size: FontSize::Px(size), ..default() }
}

pub(crate) fn label(
    text: impl Into<String>,
    size: f32,
    color: Color,
) -> (Text, TextFont, TextColor) {
    (Text::new(text), font(size), TextColor(color))
}

/// Keeps text of this size readable with no panel behind it.
pub(crate) fn shadow(size: f32) -> TextShadow {
    TextShadow { offset: Vec2::splat((size / 18.0).max(1.0)), color: INK }
}

/// A column with padding and round corners, to go with `BackgroundColor(PANEL)`.
pub(crate) fn panel() -> Node {
    Node {
        flex_direction: FlexDirection::Column,
        padding: UiRect::axes(px(16), px(10)),
        border_radius: BorderRadius::all(px(14)),
        ..default()
    }
}

/// Anyone's text as one line that fits `width` at this `size`. What is too long ends in an
/// ellipsis, and a character that the font lacks becomes a question mark.
pub(crate) fn fitted(text: &str, size: f32, width: f32) -> String {
    let mut line: String = text.trim().chars().map(drawable).collect();
    let room = width / size;
    let mut used: f32 = line.chars().map(ems).sum();
    if used > room {
        while used + ems('…') > room
            && let Some(last) = line.pop()
        {
            used -= ems(last);
        }
        line.truncate(line.trim_end().len());
        line.push('…');
    }
    line
}

/// No less than the width of a line of `text` at this `size`.
pub(crate) fn text_width(text: &str, size: f32) -> f32 {
    text.chars().map(ems).sum::<f32>() * size
}

/// Whether the font has at least half of the characters that are not spaces.
pub(crate) fn is_legible(text: &str) -> bool {
    let marks = || text.chars().filter(|character| !character.is_whitespace());
    let known = marks().filter(|&character| drawable(character) == character).count();
    known > 0 && 2 * known >= marks().count()
}

fn drawable(character: char) -> char {
    match character {
        _ if character.is_whitespace() => ' ',
        '!'..='~' | '¡'..='ž' | 'Ș'..='ț' | 'Ạ'..='ỹ' | '‘' | '’' | '“' | '”' | '–' | '…' => {
            character
        }
        _ => '?',
    }
}

/// No less than the character's width in the font, as a share of the text's size.
fn ems(character: char) -> f32 {
    match character {
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | '!' | '\'' => 0.32,
        'f' | 'r' | 't' | '1' | '-' | '(' | ')' => 0.44,
        'm' | 'w' | 'M' | 'W' | 'Q' | '@' | '%' => 0.97,
        'a'..='z' | '?' | 'P' => 0.65,
        '!'..='~' | '…' => 0.8,
        _ => 1.01,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_fits_is_kept() {
        assert_eq!(fitted("Zoë (2)", 16.0, 100.0), "Zoë (2)");
    }

    #[test]
    fn a_long_name_is_cut_sooner_if_its_letters_are_wide() {
        assert_eq!(fitted(&"W".repeat(32), 16.0, 80.0), "WWWW…");
        assert_eq!(fitted(&"i".repeat(32), 16.0, 80.0), "iiiiiiiiiiiii…");
        assert_eq!(fitted("ada", 16.0, 0.0), "…");
    }

    #[test]
    fn a_name_stays_on_one_line_and_within_the_font() {
        assert_eq!(fitted(" a\nb\u{2028}c\u{202e}蜂🐝 ", 16.0, 400.0), "a b c???");
    }

    #[test]
    fn a_name_that_would_be_mostly_question_marks_is_not_legible() {
        assert!(is_legible("ada 🐝") && is_legible("?"));
        assert!(!is_legible("蜜蜂 2") && !is_legible(" "));
    }
}
