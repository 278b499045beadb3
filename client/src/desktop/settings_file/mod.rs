//! The settings, in the data folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use retick_arena::Arena;

use super::Args;
use crate::settings::{Settings, parse, to_text};

const FILE_NAME: &str = "settings.toml";

/// A file that was read, or is not there yet. There is no way to write one that could not be read.
pub(crate) struct SettingsStore {
    path: PathBuf,
    saved: Settings,
}

impl SettingsStore {
    /// `None` if there is no data folder.
    pub(crate) fn of(args: &Args) -> Result<Option<Self>, String> {
        args.network.data_dir::<Arena>().ok().map(|folder| Self::open(folder.path())).transpose()
    }

    fn open(data_dir: &Path) -> Result<Self, String> {
        let path = data_dir.join(FILE_NAME);
        let saved = match fs::read_to_string(&path) {
            Ok(text) => parse(&text),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Settings::default()),
            Err(error) => Err(error.to_string()),
        };
        match saved {
            Ok(saved) => Ok(Self { path, saved }),
            Err(cause) => Err(format!(
                "cannot read the settings in {}: {cause}. The file is left as it is, and nothing \
                 is remembered until you mend or delete it",
                path.display()
            )),
        }
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.saved
    }

    pub(crate) fn save(&mut self, settings: Settings) -> Result<(), String> {
        if settings != self.saved {
            let failed =
                |error| format!("cannot save the settings in {}: {error}", self.path.display());
            self.write(&settings).map_err(failed)?;
            self.saved = settings;
        }
        Ok(())
    }

    /// By way of another file, so that a crash leaves the old settings whole.
    fn write(&self, settings: &Settings) -> io::Result<()> {
        let draft = self.path.with_extension(format!("{}.tmp", std::process::id()));
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&draft, to_text(settings))?;
        fs::rename(&draft, &self.path)
    }
}

#[cfg(test)]
mod tests;
