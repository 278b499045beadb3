//! The real program. The tests that open a window are ignored unless asked for:
//! `xvfb-run -a cargo test -p retick-client -- --include-ignored`, with xdotool installed.

mod desync;
#[cfg(target_os = "linux")]
mod menu;
mod program;
mod table;
mod usage;
mod window;
