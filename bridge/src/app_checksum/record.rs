use std::collections::BTreeMap;

use retick::Tick;
use serde::{Deserialize, Serialize};

use super::key::Label;

/// Raise it whenever the layout, a value's hash or the CRC changes.
const FORMAT_VERSION: u16 = 1;

/// The hash of each value, by its entity's key and then its component's name. Being sorted, it
/// holds no trace of the order of spawning or registering.
pub(super) type Hashes = BTreeMap<Label, BTreeMap<Label, u64>>;

/// One tick's CRC, and a hash of each value that it covers. Send it or save it in any serde format,
/// and give it to another app's [`AppChecksums::compare`](crate::AppChecksums::compare).
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct ChecksumRecord {
    version: Version,
    tick: u64,
    crc: u32,
    pub(super) entities: Hashes,
}

impl ChecksumRecord {
    /// One CRC runs over everything in order, so values that change places change it.
    pub(super) fn new(tick: Tick, entities: Hashes) -> Self {
        let mut crc = crc32fast::Hasher::new();
        for (key, components) in &entities {
            add_text(&mut crc, key);
            crc.update(&(components.len() as u64).to_le_bytes());
            for (name, hash) in components {
                add_text(&mut crc, name);
                crc.update(&hash.to_le_bytes());
            }
        }
        Self { version: Version(FORMAT_VERSION), tick: tick.0, crc: crc.finalize(), entities }
    }

    /// The tick at whose end it was taken.
    pub fn tick(&self) -> Tick {
        Tick(self.tick)
    }

    /// The CRC-32 of every key, component name and value. It does not cover the tick's number.
    pub fn crc(&self) -> u32 {
        self.crc
    }
}

fn add_text(crc: &mut crc32fast::Hasher, text: &Label) {
    crc.update(&(text.0.len() as u64).to_le_bytes());
    crc.update(text.0.as_bytes());
}

/// Refuses a record of another format, whose hashes would all look like differences.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(try_from = "u16", into = "u16")]
struct Version(u16);

impl TryFrom<u16> for Version {
    type Error = String;

    fn try_from(found: u16) -> Result<Self, String> {
        if found == FORMAT_VERSION {
            return Ok(Self(found));
        }
        Err(format!(
            "the checksum record has format version {found}, which needs a later release of Retick"
        ))
    }
}

impl From<Version> for u16 {
    fn from(version: Version) -> Self {
        version.0
    }
}
