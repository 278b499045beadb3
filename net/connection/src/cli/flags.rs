//! From the command line to [`Args`].

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use clap::error::ErrorKind;
use clap::{ArgMatches, Command, FromArgMatches};
use retick::MAX_SEATS;
use retick_protocol::Name;
use retick_protocol::admission::{Password, Token};
use retick_transport::quic::Conditions;
use retick_transport::{Address, Fingerprint};

use super::{Args, RouteArgs};

const WORSE_NETWORK: &str = "A worse network, on purpose";

#[derive(clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
struct Flags {
    /// The relay: a host name or an IP address, with a port unless that is 40000
    #[arg(long, value_name = "ADDR")]
    server: Option<Address>,
    #[command(flatten)]
    route: RouteArgs,
    /// The room to join. The first to name a room creates it [default: default]
    #[arg(long, value_name = "NAME")]
    room: Option<Name>,
    /// The same name and data folder return to the same seat. By default each process gets its own
    #[arg(long, value_name = "NAME")]
    name: Option<Name>,
    /// How many seats the room has, if this client creates it. The default is 2
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MAX_SEATS.into()))]
    players: Option<u8>,
    /// Watch, without taking a seat
    #[arg(long)]
    spectate: bool,
    /// Get a view of the world from the relay, instead of simulating all of it
    #[arg(long)]
    stream: bool,
    /// As --stream, and make the room stream-only if this client creates it
    #[arg(long)]
    stream_only: bool,
    /// The folder for keys, pins and reports. The default is the game's, in the platform's usual place
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The password of the room or the relay. A room that this client creates gets it as its own
    #[arg(long, value_name = "TEXT", env = "RETICK_PASSWORD", hide_env_values = true)]
    password: Option<String>,
    // Parsed later, because clap's errors quote the value.
    /// A connect token. It gives the name, the room, the fingerprint and usually the server
    #[arg(long, value_name = "TOKEN", env = "RETICK_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Accept only the relay with this key, whatever is pinned
    #[arg(long, value_name = "HEX", env = "RETICK_FINGERPRINT")]
    fingerprint: Option<String>,
    /// First drop the key that is pinned for this address
    #[arg(long, value_name = "ADDR")]
    forget_key: Option<Address>,
    /// Add this round trip, half in each direction
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = rtt)]
    #[arg(allow_negative_numbers = true, help_heading = WORSE_NETWORK)]
    rtt: f64,
    /// Vary each packet's delay evenly over this span
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = jitter)]
    #[arg(allow_negative_numbers = true, help_heading = WORSE_NETWORK)]
    jitter: f64,
    /// Lose this share of the packets in each direction. On a WebSocket they come late instead
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = loss)]
    #[arg(allow_negative_numbers = true, help_heading = WORSE_NETWORK)]
    loss: f64,
}

impl clap::Args for Args {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}

impl FromArgMatches for Args {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        (Flags::from_arg_matches(matches)?.resolve())
            .map_err(|text| clap::Error::raw(ErrorKind::ValueValidation, text + "\n"))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|args| *self = args)
    }
}

impl Flags {
    fn resolve(self) -> Result<Args, String> {
        let Self { mut server, mut room, mut name, .. } = self;
        let token: Option<Token> = unless_empty("--token", self.token)?;
        let mut fingerprint = unless_empty("--fingerprint", self.fingerprint)?;
        if let Some(claims) = token.as_ref().map(Token::claims) {
            agree("--name", &mut name, claims.name.clone())?;
            agree("--room", &mut room, claims.room.clone())?;
            agree("--fingerprint", &mut fingerprint, Fingerprint::from(claims.fingerprint))?;
            if server.is_none() {
                let address = (claims.address.as_deref())
                    .ok_or("the token does not say where its relay is: add --server ADDR")?;
                let unusable = |error| format!("in the token, {error}. Add --server ADDR");
                server = Some(address.parse().map_err(unusable)?);
            }
        }
        Ok(Args {
            server,
            route: self.route,
            room: room.unwrap_or_else(Name::default_room),
            name,
            players: self.players,
            spectate: self.spectate,
            stream: self.stream || self.stream_only,
            stream_only: self.stream_only,
            data_dir: self.data_dir,
            password: unless_empty::<Password>("--password", self.password)?,
            token,
            fingerprint,
            forget_key: self.forget_key,
            rtt: self.rtt,
            jitter: self.jitter,
            loss: self.loss,
        })
    }
}

/// A variable that is set to nothing counts as unset, as Compose and systemd files expect.
fn unless_empty<T: FromStr<Err: Display>>(
    flag: &str,
    text: Option<String>,
) -> Result<Option<T>, String> {
    (text.filter(|text| !text.is_empty()).map(|text| text.parse()).transpose())
        .map_err(|error| format!("invalid value for '{flag}': {error}"))
}

fn agree<T: PartialEq + Display>(
    flag: &str,
    given: &mut Option<T>,
    claimed: T,
) -> Result<(), String> {
    if let Some(given) = given.as_ref().filter(|given| **given != claimed) {
        return Err(format!(
            "{flag} is \"{given}\", but the token is for \"{claimed}\". Leave out {flag}, or use \
             another token"
        ));
    }
    *given = Some(claimed);
    Ok(())
}

type Checked = Result<f64, Box<dyn std::error::Error + Send + Sync>>;

fn rtt(text: &str) -> Checked {
    condition(text, |value| [value, 0.0, 0.0])
}

fn jitter(text: &str) -> Checked {
    condition(text, |value| [0.0, value, 0.0])
}

fn loss(text: &str) -> Checked {
    condition(text, |value| [0.0, 0.0, value])
}

fn condition(text: &str, place: fn(f64) -> [f64; 3]) -> Checked {
    let value = text.parse().map_err(|_| "write a plain number, with no unit")?;
    let [rtt, jitter, loss] = place(value);
    Conditions::new(rtt, jitter, loss)?;
    Ok(value)
}
