//! The flags of a peer.

use std::fmt;

use retick_connection::Name;

use super::options::without_secrets;
use super::{WebRtcOptions, WebRtcOptionsError};

const HEADING: &str = "Peer to peer";

/// `--p2p`, `--stun`, `--turn` and its login. Flatten them into your own `clap` parser.
///
/// A variable that is set to nothing counts as unset.
#[derive(Clone, Default, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// Play with no relay. Peers meet at this signalling server: ws://host:port/ROOM
    #[arg(long, value_name = "URL", env = "RETICK_P2P", help_heading = HEADING)]
    #[arg(hide_env_values = true)]
    p2p: Option<String>,
    /// A STUN server, which peers behind different routers need. By default there is none
    #[arg(long, value_name = "ADDR", env = "RETICK_STUN", help_heading = HEADING)]
    #[arg(value_delimiter = ',')]
    stun: Vec<String>,
    /// A TURN server, which carries the packets where there is no direct path
    #[arg(long, value_name = "ADDR", env = "RETICK_TURN", help_heading = HEADING)]
    #[arg(value_delimiter = ',')]
    turn: Vec<String>,
    /// The user name for --turn
    #[arg(long, value_name = "NAME", env = "RETICK_TURN_USER", help_heading = HEADING)]
    turn_user: Option<String>,
    /// The password for --turn
    #[arg(long, value_name = "TEXT", env = "RETICK_TURN_PASSWORD", help_heading = HEADING)]
    #[arg(hide_env_values = true, allow_hyphen_values = true)]
    turn_password: Option<String>,
}

impl Args {
    /// `--p2p` or `RETICK_P2P`, as it was typed.
    pub fn url(&self) -> Option<&str> {
        self.p2p.as_deref().filter(|url| !url.is_empty())
    }

    /// The options for `room` at `url`, with the STUN and TURN servers of these flags. `url` is
    /// [`url`](Self::url), or one from a menu.
    pub fn options(&self, url: &str, room: &Name) -> Result<WebRtcOptions, WebRtcOptionsError> {
        let mut options = WebRtcOptions::new(url)?.room(room)?;
        for server in self.stun.iter().filter(|server| !server.is_empty()) {
            options = options.stun(server)?;
        }
        let [user, password] =
            [&self.turn_user, &self.turn_password].map(|text| text.as_deref().unwrap_or_default());
        for server in self.turn.iter().filter(|server| !server.is_empty()) {
            if user.is_empty() || password.is_empty() {
                let text = "--turn needs --turn-user and --turn-password";
                return Err(WebRtcOptionsError(text.to_owned()));
            }
            options = options.turn(server, user, password)?;
        }
        Ok(options)
    }
}

/// Without the TURN login.
impl fmt::Debug for Args {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Args");
        fields
            .field("p2p", &self.url().map(without_secrets))
            .field("stun", &self.stun)
            .field("turn", &self.turn);
        fields.finish_non_exhaustive()
    }
}
