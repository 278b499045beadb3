//! The command line.

use std::path::{Path, PathBuf};

use retick_connection::Address;

use crate::view::Quality;

/// Retick's arena brawler. With neither --server nor --host, you play against bots.
#[derive(clap::Parser, Clone)]
#[command(
    version,
    after_help = "\
Exit codes: 0 all well, 1 a desync was found, 2 bad usage or no display, 3 could not connect or \
lost the relay."
)]
pub(crate) struct Args {
    /// Run a relay in this process, which others can join, and play on it
    #[arg(long, conflicts_with = "server")]
    pub(crate) host: bool,
    /// Where the hosted relay listens. The default is port 40000 on all interfaces
    #[arg(long, value_name = "ADDR", requires = "host", conflicts_with = "server")]
    pub(crate) bind: Option<Address>,
    /// How many seats bots fill, if this client creates the room. The default is none with
    /// --server, and otherwise all but yours, of 4 seats
    #[arg(long, value_name = "N")]
    pub(crate) bots: Option<u8>,
    /// Let the bot drive your fighter
    #[arg(long, conflicts_with = "spectate")]
    pub(crate) autoplay: bool,
    /// Leave once this tick is confirmed and checked
    #[arg(long, value_name = "N")]
    pub(crate) ticks: Option<u64>,
    /// Save the last picture as a PNG on leaving
    #[arg(long, value_name = "FILE", value_parser = picture_path)]
    pub(crate) screenshot: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// How much to draw
    #[arg(long, value_enum, default_value_t)]
    pub(crate) quality: Quality,
    #[command(flatten)]
    pub(crate) network: retick_connection::cli::Args,
}

/// Refuses now what would otherwise fail after the whole match.
fn picture_path(text: &str) -> Result<PathBuf, String> {
    let path = Path::new(text);
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err("the name must end in .png".to_owned());
    }
    match path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        Some(folder) if !folder.is_dir() => Err(format!("there is no folder {}", folder.display())),
        _ => Ok(path.to_owned()),
    }
}
