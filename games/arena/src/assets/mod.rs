//! From the files in `assets/` to [`Data`].
//!
//! `files` finds the text, `document` parses it, `value` and `assemble` give it types, and `check`
//! refuses numbers that the rules are not made for.

mod assemble;
mod check;
mod document;
mod error;
mod files;
mod value;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use retick::Tuning;

pub use self::error::AssetError;
use crate::{Arena, Data};

impl Arena {
    /// The game with the files in `folder` in place of the built-in ones of the same names.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, AssetError> {
        assemble::data(&files::overlaid(folder.as_ref())?).map(Self::with_data)
    }
}

pub(crate) fn built_in() -> Arc<Data> {
    static DATA: LazyLock<Arc<Data>> = LazyLock::new(|| {
        Arc::new(assemble::data(&files::built_in()).unwrap_or_else(|error| panic!("{error}")))
    });
    DATA.clone()
}

pub(crate) fn tuning(data: &Data) -> Tuning {
    Tuning::of(data)
}

/// The data in a replay or report. Anyone can write those, so it is checked like a file's.
pub(crate) fn retuned(tuning: &Tuning) -> Option<Data> {
    tuning.get().filter(|data| check::data(data).is_ok())
}
