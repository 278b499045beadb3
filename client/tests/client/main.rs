//! The real program. The tests that open a window are ignored unless asked for:
//! `xvfb-run -a cargo test -p retick-client -- --include-ignored`, with xdotool installed.

mod desync;
mod program;
mod usage;
mod window;
