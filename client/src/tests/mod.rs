//! The whole program but its picture and sound, worked by synthetic keys and a synthetic gamepad.

mod controls;
mod journeys;
mod peers;

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bevy::input::gamepad::{
    GamepadConnection, GamepadConnectionEvent, RawGamepadAxisChangedEvent,
    RawGamepadButtonChangedEvent, RawGamepadEvent,
};
use bevy::input::keyboard::{Key, KeyboardInput, NativeKey};
use bevy::input::{ButtonState, InputPlugin};
use bevy::prelude::*;
use clap::Parser;
use retick_connection::cli::Exit;
use retick_p2p::Mesh;
use tempfile::TempDir;

use crate::desktop::{Args, Shell, Switchboard};
use crate::menu::Menu;

const PATIENCE: Duration = Duration::from_secs(120);

struct Player {
    app: App,
    pad: Entity,
    verdict: Arc<OnceLock<Exit>>,
    /// Dropped after the app, which writes in it.
    folder: Arc<TempDir>,
}

impl Player {
    fn new(flags: &str) -> Self {
        Self::in_folder(flags, Arc::new(TempDir::new().unwrap()))
    }

    fn in_folder(flags: &str, folder: Arc<TempDir>) -> Self {
        Self::start(flags, folder, Mesh::default())
    }

    fn on_mesh(flags: &str, mesh: &Mesh) -> Self {
        Self::start(flags, Arc::new(TempDir::new().unwrap()), mesh.clone())
    }

    fn start(flags: &str, folder: Arc<TempDir>, mesh: Mesh) -> Self {
        let start = ["retick-client", "--data-dir", folder.path().to_str().unwrap()];
        let args = Args::try_parse_from(start.into_iter().chain(flags.split_whitespace())).unwrap();
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, InputPlugin));
        app.insert_resource(Switchboard(Box::new(move |_| Box::new(mesh.join()))));
        let verdict = Shell::new(args).unwrap().install(&mut app);
        app.finish();
        let pad = app.world_mut().spawn_empty().id();
        let name = "synthetic".to_owned();
        let connection = GamepadConnection::Connected { name, vendor_id: None, product_id: None };
        app.world_mut().write_message(GamepadConnectionEvent::new(pad, connection));
        app.update();
        Self { app, pad, verdict, folder }
    }

    fn key(&mut self, key_code: KeyCode, state: ButtonState, text: Option<char>) {
        self.app.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key: Key::Unidentified(NativeKey::Unidentified),
            state,
            text: text.map(|letter| letter.to_string().into()),
            repeat: false,
            window: Entity::PLACEHOLDER,
        });
    }

    /// Down and up before the next frame.
    fn tap(&mut self, key_code: KeyCode) {
        self.key(key_code, ButtonState::Pressed, None);
        self.key(key_code, ButtonState::Released, None);
    }

    fn write(&mut self, text: &str) {
        for letter in text.chars() {
            self.key(KeyCode::KeyA, ButtonState::Pressed, Some(letter));
            self.key(KeyCode::KeyA, ButtonState::Released, None);
        }
        self.app.update();
    }

    fn button(&mut self, button: GamepadButton, value: f32) {
        let event = RawGamepadButtonChangedEvent::new(self.pad, button, value);
        self.app.world_mut().write_message(RawGamepadEvent::Button(event));
    }

    /// Down and up before the next frame.
    fn tap_button(&mut self, button: GamepadButton) {
        self.button(button, 1.0);
        self.button(button, 0.0);
    }

    fn axis(&mut self, axis: GamepadAxis, value: f32) {
        let event = RawGamepadAxisChangedEvent::new(self.pad, axis, value);
        self.app.world_mut().write_message(RawGamepadEvent::Axis(event));
    }

    fn shown(&self) -> String {
        self.app.world().resource::<Menu>().view().to_string()
    }

    /// Goes down to a row by gamepad.
    #[track_caller]
    fn go_to(&mut self, label: &str) {
        self.until(label, |player| {
            let has_arrived = player.shown().contains(&format!("[{label}"));
            if !has_arrived {
                player.tap_button(GamepadButton::DPadDown);
            }
            has_arrived.then_some(())
        });
    }

    #[track_caller]
    fn choose(&mut self, label: &str) {
        self.go_to(label);
        self.tap_button(GamepadButton::South);
        self.app.update();
        // A lobby's choice leaves in the next frame.
        self.app.update();
    }

    #[track_caller]
    fn until<T>(&mut self, what: &str, mut found: impl FnMut(&mut Self) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            self.app.update();
            if let Some(value) = found(self) {
                return value;
            }
            assert!(Instant::now() < deadline, "gave up on {what:?} at: {}", self.shown());
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    #[track_caller]
    fn until_shown(&mut self, words: &str) {
        self.until(words, |player| player.shown().contains(words).then_some(()));
    }

    fn exit(&mut self) -> Exit {
        self.until("the exit", |player| player.verdict.get().copied())
    }
}
