//! `retick-relay token`.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use retick_connection::DataDir;
use retick_protocol::Name;
use retick_protocol::admission::{Claims, MAX_TOKEN_LIFETIME};
use retick_transport::Address;
use retick_transport::quic::RelayKey;

const DEFAULT_LIFETIME_SECONDS: u64 = 3600;
const RELAY_KEY_FILE: &str = "relay.key";
/// Holds the `--public-addr` of the relay that last ran in the folder.
const ADDRESS_FILE: &str = "public-addr.txt";
const ADDRESS_MAGIC: &str = "retick-public-addr";
const ADDRESS_VERSION: u32 = 1;

/// Print a connect token, which lets one player into one room of this data folder's relay, once
#[derive(clap::Args, Debug)]
pub(super) struct Flags {
    /// The player
    #[arg(long, value_name = "NAME")]
    name: Name,
    /// The room that the player may join or create
    #[arg(long, value_name = "NAME")]
    room: Name,
    /// How long the token can wait for its first use, up to 30 days
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_LIFETIME_SECONDS)]
    #[arg(value_parser = lifetime, allow_negative_numbers = true)]
    expires: u64,
}

fn lifetime(text: &str) -> Result<u64, String> {
    let most = MAX_TOKEN_LIFETIME.as_secs();
    (text.parse().ok().filter(|seconds| *seconds <= most))
        .ok_or_else(|| format!("write a number of seconds from 0 to {most}, with no unit"))
}

/// Makes whichever keys the folder lacks, so it may run before the relay's first start.
pub(super) fn run(
    flags: &Flags,
    folder: &DataDir,
    public_addr: Option<&Address>,
) -> Result<(), String> {
    let token = mint(flags, folder, public_addr).map_err(|error| error.to_string())?;
    writeln!(io::stdout(), "{token}").map_err(|error| format!("cannot print the token: {error}"))
}

fn mint(
    flags: &Flags,
    folder: &DataDir,
    public_addr: Option<&Address>,
) -> Result<String, Box<dyn std::error::Error>> {
    let fingerprint = RelayKey::load_or_create(folder.path().join(RELAY_KEY_FILE))?.fingerprint();
    let mut id = [0; 16];
    getrandom::fill(&mut id).map_err(|cause| format!("the system gave no randomness: {cause}"))?;
    let expires_at = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() + flags.expires;
    let (name, room) = (flags.name.clone(), flags.room.clone());
    let mut claims = Claims::new(id, name, room, fingerprint, expires_at);
    match public_addr.cloned().or_else(|| remembered_address(folder)) {
        Some(address) => claims = claims.with_address(address),
        None => tracing::info!("with no --public-addr, the player must also give --server"),
    }
    Ok(folder.token_signer()?.mint(&claims)?.expose().to_owned())
}

/// Lets a later `token` that is given only the data folder name the relay's address.
pub(super) fn remember_public_addr(folder: &DataDir, public_addr: Option<&Address>) {
    let path = folder.path().join(ADDRESS_FILE);
    let outcome = match public_addr {
        _ if is_of_later_release(&path) => return,
        Some(address) => {
            fs::write(&path, format!("{ADDRESS_MAGIC} {ADDRESS_VERSION}\n{address}\n"))
        }
        None => fs::remove_file(&path),
    };
    if let Some(error) = outcome.err().filter(|error| error.kind() != ErrorKind::NotFound) {
        tracing::warn!("cannot update {}: {error}. Give `token` --public-addr", path.display());
    }
}

fn remembered_address(folder: &DataDir) -> Option<Address> {
    let path = folder.path().join(ADDRESS_FILE);
    let (_, rest) = read_note(&path).filter(|_| !is_of_later_release(&path))?;
    // The line's end shows that the file is whole.
    rest.strip_suffix('\n')?.parse().ok()
}

/// Logs it if so.
fn is_of_later_release(path: &Path) -> bool {
    let is_later = read_note(path).is_some_and(|(version, _)| version > ADDRESS_VERSION);
    if is_later {
        tracing::warn!("{} needs a later release of Retick, and is passed over", path.display());
    }
    is_later
}

/// The version in the first line, and all after that line.
fn read_note(path: &Path) -> Option<(u32, String)> {
    let text = fs::read_to_string(path).ok()?;
    let (version, rest) = text.strip_prefix(ADDRESS_MAGIC)?.split_once('\n')?;
    Some((version.trim().parse().ok()?, rest.to_owned()))
}

#[cfg(test)]
mod tests {
    use retick_protocol::admission::Token;

    use super::*;
    use crate::samples;

    #[test]
    fn a_released_folder_mints_with_its_keys_and_its_address() {
        let folder = samples::data_folder();
        let flags = Flags { name: Name::default_room(), room: Name::default_room(), expires: 1 };
        let token: Token =
            mint(&flags, &DataDir::new(folder.path()), None).unwrap().parse().unwrap();
        assert_eq!(token.claims().address.as_deref(), Some("relay.example.com:40000"));
        assert!(token.signer().to_string().starts_with("8a88e3dd"));
        assert_eq!(token.claims().fingerprint[..4], [0x57, 0x17, 0xc2, 0xaa]);
    }

    #[test]
    fn the_address_is_written_as_released_and_never_over_a_later_releases() {
        let folder = tempfile::tempdir().unwrap();
        let (path, address) = (folder.path().join(ADDRESS_FILE), "relay.example.com".parse().ok());
        remember_public_addr(&DataDir::new(folder.path()), address.as_ref());
        assert_eq!(fs::read(&path).unwrap(), samples::read("data-folder-v1/public-addr.txt"));

        let later = "retick-public-addr 2\nexample.com\n";
        fs::write(&path, later).unwrap();
        assert_eq!(remembered_address(&DataDir::new(folder.path())), None);
        remember_public_addr(&DataDir::new(folder.path()), address.as_ref());
        remember_public_addr(&DataDir::new(folder.path()), None);
        assert_eq!(fs::read_to_string(&path).unwrap(), later);
    }
}
