//! Keeps the menu's choices in the settings file.

use bevy::prelude::*;
use retick_arena::Arena;

use super::model::{Menu, Page};
use crate::Failure;
use crate::choices::Choices;
use crate::ending::Ending;
use crate::platform::{Args, IS_PAGE, SettingsStore};
use crate::settings::Settings;

#[derive(Resource)]
pub(crate) struct Memory {
    /// `None` if nothing is to be saved.
    file: Option<SettingsStore>,
    /// The menu's settings when last looked at. Flags alone change nothing in the file.
    seen: Settings,
    page: Page,
}

impl Memory {
    /// The menu as it was left, with the flags on top. An unattended run depends on flags alone.
    pub(crate) fn recall(args: &Args, arena: Arena) -> Result<(Self, Menu), Failure> {
        let opened = if args.is_unattended() { Ok(None) } else { SettingsStore::of(args) };
        let (file, fault) = match opened {
            Ok(file) => (file, None),
            Err(fault) => (None, Some(fault)),
        };
        let mut settings = file.as_ref().map(SettingsStore::settings).cloned().unwrap_or_default();
        args.overrule(&mut settings);
        let choices = Choices::new(arena, &settings).with_flags(args).map_err(Failure::usage)?;
        let mut menu = Menu::new(choices, &settings);
        if let Some(fault) = fault {
            tracing::warn!("{fault}");
            menu.tell("Your settings are damaged", fault);
        }
        Ok((Self { file, seen: menu.settings(), page: Page::Main }, menu))
    }
}

/// It writes when the page changes or the program ends, and not at each letter. But a browser's tab
/// ends without notice.
pub(super) fn remember(mut memory: ResMut<Memory>, mut menu: ResMut<Menu>, ending: Res<Ending>) {
    if memory.page == *menu.page() && !ending.is_last_session() && !IS_PAGE {
        return;
    }
    let settings = menu.settings();
    memory.page = menu.page().clone();
    if std::mem::replace(&mut memory.seen, settings.clone()) != settings
        && let Some(Err(fault)) = memory.file.as_mut().map(|file| file.save(settings))
    {
        memory.file = None;
        tracing::warn!("{fault}");
        // It must not come between the player and a match.
        if !menu.is_in_session() {
            menu.tell("Your settings are not saved", fault);
        }
    }
}
