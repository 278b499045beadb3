//! The random bytes that keys are made from.

use retick_protocol::{Name, PlayerKey};

use crate::Error;

pub(crate) type Secret = [u8; 32];

/// A name and a key that nobody else has and no file keeps. They last through lost links, but not
/// through a restart.
pub fn guest() -> Result<(Name, PlayerKey), Error> {
    random().map(PlayerKey::from_secret).map(as_guest)
}

pub(crate) fn as_guest(key: PlayerKey) -> (Name, PlayerKey) {
    let name = format!("player-{}", hex(&key.public().to_bytes()[..4]));
    (Name::new(&name).expect("it is short and printable"), key)
}

pub(crate) fn random() -> Result<[u8; 32], Error> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)
        .map_err(|cause| Error::System(format!("the system gave no randomness: {cause}")))?;
    Ok(secret)
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn unhex(text: &str) -> Option<[u8; 32]> {
    let digits: Vec<u32> = text.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    (digits.len() == 64)
        .then(|| std::array::from_fn(|i| (digits[2 * i] << 4 | digits[2 * i + 1]) as u8))
}
