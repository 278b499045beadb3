//! The command line.

use std::path::{Path, PathBuf};

use retick_connection::Address;

use crate::choices::{RuleName, seconds};
use crate::settings::Settings;
use crate::view::Quality;

/// Retick's arena brawler. With no flags it opens the menu.
#[derive(clap::Parser, Clone)]
#[command(
    version,
    after_help = "\
Exit codes: 0 all well, 1 a desync was found, 2 bad usage or no display, 3 could not connect or \
lost the relay or the peers."
)]
pub(crate) struct Args {
    /// Skip the menu. With no --server, --host or --p2p, you play against bots
    #[arg(long)]
    pub(crate) play: bool,
    /// Run a relay in this process, which others can join, and play on it
    #[arg(long, conflicts_with = "server")]
    pub(crate) host: bool,
    /// Where the hosted relay listens. The default is port 40000 on all interfaces
    #[arg(long, value_name = "ADDR", requires = "host", conflicts_with = "server")]
    pub(crate) bind: Option<Address>,
    /// Watch a recorded match, with the game data that it holds
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["server", "host", "players", "bots", "autoplay", "spectate"])]
    pub(crate) replay: Option<PathBuf>,
    /// Load the game's data from this folder, in place of the built-in data
    #[arg(long, value_name = "DIR", env = "RETICK_ASSETS", value_parser = path)]
    pub(crate) assets: Option<PathBuf>,
    /// Your character, by its id
    #[arg(long, value_name = "ID")]
    pub(crate) character: Option<String>,
    /// Your style, by its id
    #[arg(long, value_name = "ID")]
    pub(crate) style: Option<String>,
    /// Your equipment, by its id
    #[arg(long, value_name = "ID")]
    pub(crate) equipment: Option<String>,
    /// The arena, by its id, if this client creates the room
    #[arg(long, value_name = "ID")]
    pub(crate) stage: Option<String>,
    /// How a round is won, if this client creates the room
    #[arg(long, value_enum)]
    pub(crate) rule: Option<RuleName>,
    /// The time limit of a round, if this client creates the room
    #[arg(long, value_name = "N", value_parser = seconds)]
    pub(crate) seconds: Option<u16>,
    /// How many seats bots fill, if this client creates the room. The default is none with
    /// --server, and otherwise all but yours, of 4 seats. With --host, those give way to friends
    /// who join. With --p2p, how many bots this peer brings
    #[arg(long, value_name = "N")]
    pub(crate) bots: Option<u8>,
    /// Let the bot drive your fighter
    #[arg(long, conflicts_with = "spectate")]
    pub(crate) autoplay: bool,
    /// Leave once this tick is confirmed and checked. A replay jumps to it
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
    /// Show the network's figures from the start, as --rtt, --jitter and --loss do
    #[arg(long)]
    pub(crate) overlay: bool,
    #[command(flatten)]
    pub(crate) network: retick_connection::cli::Args,
    #[command(flatten)]
    pub(crate) peers: retick_p2p::webrtc::Args,
    /// How many spectators the match waits for. All peers must say the same [default: 0, or 1 with --spectate]
    #[arg(long, value_name = "N", help_heading = "Peer to peer")]
    pub(crate) spectators: Option<u8>,
}

impl Args {
    /// Whether nobody is there to answer a dialog, so that the program ends with its match.
    pub(crate) fn is_unattended(&self) -> bool {
        self.ticks.is_some() || self.json || self.autoplay
    }

    /// Puts what the flags say in place of what is remembered.
    pub(crate) fn overrule(&self, settings: &mut Settings) {
        if let Some(name) = &self.network.name {
            settings.name = name.to_string();
        }
    }

    pub(crate) fn skips_menu(&self) -> bool {
        let network = &self.network;
        let names_seats = self.bots.is_some() || network.players.is_some() || network.spectate;
        let names_place = self.host || network.server.is_some() || self.peer_url().is_some();
        self.play || names_place || names_seats || self.is_unattended()
    }

    /// A flag for another kind of session beats `RETICK_P2P`.
    pub(crate) fn peer_url(&self) -> Option<&str> {
        let variable = std::env::var("RETICK_P2P").ok().filter(|_| self.names_another_session());
        self.peers.url().filter(|&url| Some(url) != variable.as_deref())
    }

    pub(crate) fn check_peer_flags(&self) -> Result<(), &'static str> {
        match self.peer_url() {
            Some(_) if self.names_another_session() => {
                Err("--p2p cannot be used with --server, --token, --host or --replay")
            }
            Some(_) if self.network.password.is_some() => Err(
                "peers have no --password (or RETICK_PASSWORD): anyone who knows the room can join",
            ),
            Some(_) if self.network.spectate && self.bots.is_some() => {
                Err("a spectator of peers cannot bring --bots")
            }
            None if self.spectators.is_some() => Err("--spectators needs --p2p"),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_stream_flags(&self) -> Result<(), &'static str> {
        if self.network.stream && (self.replay.is_some() || self.peer_url().is_some()) {
            return Err("--stream and --stream-only need a relay, so not --p2p or --replay");
        }
        Ok(())
    }

    fn names_another_session(&self) -> bool {
        self.host || self.network.server.is_some() || self.replay.is_some()
    }

    pub(crate) fn worsens_link(&self) -> bool {
        [self.network.rtt, self.network.jitter, self.network.loss].iter().any(|value| *value > 0.0)
    }
}

/// Unlike clap's own parser, it takes the empty value of a variable that is meant as unset.
fn path(text: &str) -> Result<PathBuf, std::convert::Infallible> {
    text.parse()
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
