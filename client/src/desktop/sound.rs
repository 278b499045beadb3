//! Whether there is anything to play sound on.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Asked for a device where there is none, ALSA prints dozens of lines that we cannot catch. So it
/// is asked only if there is a card, a sound server or a configuration of the user's own.
pub(crate) fn may_have_sound() -> bool {
    let is_set = |variable| env::var_os(variable).is_some();
    let holds = |variable, file| {
        env::var_os(variable).is_some_and(|folder| PathBuf::from(folder).join(file).exists())
    };
    let mut devices = fs::read_dir("/dev/snd").into_iter().flatten().flatten();
    !cfg!(target_os = "linux")
        || devices.any(|device| device.file_name().to_string_lossy().starts_with("pcm"))
        || ["PULSE_SERVER", "PIPEWIRE_REMOTE", "ALSA_CONFIG_PATH"].into_iter().any(is_set)
        || holds("XDG_RUNTIME_DIR", "pulse/native")
        || holds("XDG_RUNTIME_DIR", "pipewire-0")
        || holds("HOME", ".asoundrc")
        || Path::new("/etc/asound.conf").exists()
}

/// Only a page has to wait for leave to make a sound.
pub(crate) fn is_audible() -> bool {
    true
}
