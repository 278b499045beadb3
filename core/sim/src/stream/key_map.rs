//! A map for the lookups that each change makes in each client's view, where a tree's search took a
//! fifth of a relay's time.

use std::hash::{BuildHasherDefault, Hasher};

use super::picture::{Key, mix};

#[expect(clippy::disallowed_types, reason = "nothing depends on its order")]
pub(super) type KeyMap<V> = std::collections::HashMap<Key, V, BuildHasherDefault<KeyHasher>>;

#[derive(Default)]
pub(super) struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |bits, byte| bits << 8 | u64::from(*byte));
    }

    fn finish(&self) -> u64 {
        mix(self.0)
    }
}
