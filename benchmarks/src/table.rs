//! Markdown tables that also line up in a terminal. A row prints as soon as it is measured.

const FIRST_COLUMN_CHARS: usize = 34;
const MIN_COLUMN_CHARS: usize = 9;

pub struct Table {
    widths: Vec<usize>,
}

impl Table {
    pub fn begin(title: &str, headings: &[&str]) -> Self {
        let mut widths: Vec<usize> =
            headings.iter().map(|heading| heading.chars().count().max(MIN_COLUMN_CHARS)).collect();
        widths[0] = FIRST_COLUMN_CHARS;
        let table = Self { widths };
        println!("\n{title}\n");
        table.row(headings[0], &headings[1..]);
        let rules: Vec<String> =
            table.widths[1..].iter().map(|width| "-".repeat(width - 1) + ":").collect();
        table.row(&"-".repeat(FIRST_COLUMN_CHARS), &rules);
        table
    }

    pub fn row(&self, name: &str, cells: &[impl AsRef<str>]) {
        print!("| {name:FIRST_COLUMN_CHARS$} |");
        for (cell, width) in cells.iter().zip(&self.widths[1..]) {
            print!(" {:>width$} |", cell.as_ref());
        }
        println!();
    }
}

/// About three significant digits, or a dash for what was not measured.
pub fn number(value: impl Into<Option<f64>>) -> String {
    match value.into() {
        None => "-".to_owned(),
        Some(value @ ..10.0) => format!("{value:.2}"),
        Some(value @ ..100.0) => format!("{value:.1}"),
        Some(value) => count(value.round() as usize),
    }
}

pub fn judged(figure: String, is_met: bool) -> String {
    format!("{figure} ({})", if is_met { "met" } else { "MISSED" })
}

pub fn count(value: usize) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}
