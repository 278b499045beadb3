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
mod tests {
    use super::*;

    #[test]
    fn what_is_saved_is_read_back() {
        let folder = tempfile::tempdir().unwrap();
        let data_dir = folder.path().join("not/yet/there");
        let mut file = SettingsStore::open(&data_dir).unwrap();
        assert_eq!(*file.settings(), Settings::default());
        let (name, address) = ("Zoë \"Z\"".to_owned(), "[::1]:7".to_owned());
        let settings = Settings { name, address, ..Settings::default() };
        file.save(settings.clone()).unwrap();
        assert_eq!(*SettingsStore::open(&data_dir).unwrap().settings(), settings);
        assert_eq!(fs::read_dir(&data_dir).unwrap().count(), 1);
    }

    #[test]
    fn a_released_file_is_read_with_or_without_its_version_and_written_the_same() {
        const SAMPLE: &str = include_str!("../../../format-samples/data-folder-v1/settings.toml");
        let expected = Settings {
            name: "Zoë".to_owned(),
            character: "penguin".to_owned(),
            style: "balanced".to_owned(),
            equipment: "boots".to_owned(),
            address: "relay.example.com:40000".to_owned(),
            signalling_server: "wss://signal.example.com".to_owned(),
        };
        let retyped = SAMPLE.replace("version = 1\n", "\u{feff}").replace('\n', "\r\n");
        for text in [SAMPLE, &retyped] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("settings.toml"), text).unwrap();
            assert_eq!(*SettingsStore::open(folder.path()).unwrap().settings(), expected);
        }
        assert_eq!(to_text(&expected), SAMPLE);
    }

    #[test]
    fn a_damaged_or_newer_file_is_named_with_its_fault_and_kept() {
        let cases: [(&[u8], &str); 5] = [
            (b"version = 1\nname = \"ada", "line 2"),
            (b"version = 1\n\nname = 7", "line 3"),
            (b"nmae = \"ada\"", "no key \"nmae\""),
            (b"version = 2\nname = 7", "version 2, which needs a later release"),
            (b"\xff\xfe", "UTF-8"),
        ];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(FILE_NAME);
        for (bytes, fault) in cases {
            fs::write(&path, bytes).unwrap();
            let message = SettingsStore::open(folder.path()).err().unwrap();
            assert!(message.contains(fault) && message.contains(FILE_NAME), "{message}");
            assert_eq!(fs::read(&path).unwrap(), bytes);
        }
    }
}
