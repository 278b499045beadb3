//! One file, parsed as TOML.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::{AssetError, Mistake};
use super::files::File;

const FORMAT_VERSION: u64 = 1;
const VERSION_KEY: &str = "version";
const MAX_QUOTED_CHARACTERS: usize = 60;

pub(super) struct Document<'a> {
    file: &'a File,
    pub(super) root: DeValue<'a>,
}

impl<'a> Document<'a> {
    pub(super) fn parse(file: &'a File) -> Result<Self, AssetError> {
        let error = match DeTable::parse(&file.text) {
            Ok(table) => return Self::without_version(file, table.into_inner()),
            Err(error) => error,
        };
        let line = error.span().map(|span| line_of(file, span));
        let source = line.and_then(|line| file.text.lines().nth(line - 1)).unwrap_or_default();
        let problem = match quote(source) {
            quote if quote.is_empty() => error.message().to_owned(),
            quote => format!("{}, in `{quote}`", error.message()),
        };
        Err(AssetError { line, ..AssetError::of_file(&file.path, problem) })
    }

    /// Checks the optional `version` and takes it out. A table of that name is an entry like any other.
    fn without_version(file: &'a File, mut table: DeTable<'a>) -> Result<Self, AssetError> {
        if let Some(version) = table.get(VERSION_KEY).filter(|value| !value.get_ref().is_table()) {
            let digits = version.get_ref().as_integer();
            let problem = match digits.map(|it| u64::from_str_radix(it.as_str(), it.radix())) {
                Some(Ok(FORMAT_VERSION)) => None,
                Some(Ok(later)) if later > FORMAT_VERSION => {
                    Some(format!("it is {later}, which needs a later release of the game"))
                }
                _ => Some(format!("it must be {FORMAT_VERSION}, or left out")),
            };
            if let Some(problem) = problem {
                let (line, mistake) =
                    (Some(line_of(file, version.span())), Mistake::new(VERSION_KEY, problem));
                return Err(AssetError { file: file.path.clone(), line, mistake });
            }
            table.remove(VERSION_KEY);
        }
        Ok(Self { file, root: DeValue::Table(table) })
    }

    /// Places `mistake` on the line of its key, or of the nearest table around it.
    pub(super) fn blame(&self, mistake: Mistake) -> AssetError {
        let (mut value, mut line) = (&self.root, None);
        for step in mistake.key.split(['.', '[']) {
            let part: Option<&Spanned<DeValue>> = match step.strip_suffix(']') {
                Some(index) => index.parse::<usize>().ok().and_then(|index| value.get(index)),
                None => value.get(step),
            };
            let Some(part) = part else { break };
            (value, line) = (part.get_ref(), Some(line_of(self.file, part.span())));
        }
        AssetError { file: self.file.path.clone(), line, mistake }
    }
}

/// The start of a line, with the spaces that TOML refuses made visible.
fn quote(line: &str) -> String {
    let show = |character: char| match character.is_whitespace() && !character.is_ascii() {
        true => character.escape_unicode().to_string(),
        false => character.to_string(),
    };
    line.trim_ascii().chars().take(MAX_QUOTED_CHARACTERS).map(show).collect()
}

fn line_of(file: &File, span: Range<usize>) -> usize {
    1 + file.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count()
}
