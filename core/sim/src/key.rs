//! Names by which a presentation recognizes a thing or an event after a correction.

use rollback_ecs::{Component, Sink, State, Tick};

/// Says which thing an entity is, whatever id it gets. After a correction a shot may have another
/// id, because a remote shot took its slot first, and a presentation follows the key.
///
/// It is a component like any other, so [`Game::register`](crate::Game::register) must list it. Give
/// it in the tick of the spawn, and leave it alone afterwards: another key is another thing.
///
/// ```
/// # use retick::prelude::*;
/// const SHOT: u8 = 1;
///
/// fn fire(owner: Seat, tick: Tick, commands: &mut Commands) {
///     let shot = commands.spawn();
///     commands.insert(shot, SpawnKey::new(&(owner, SHOT), tick));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[state(name = "retick.SpawnKey")]
pub struct SpawnKey {
    origin: u64,
    tick: Tick,
}

impl SpawnKey {
    /// The key of what `origin` spawned in `tick`. The origin is, for instance, an owner and a kind,
    /// with a number if several are spawned at once. Keep entity ids out of it, unless no correction
    /// can change them.
    pub fn new(origin: &impl State, tick: Tick) -> Self {
        Self { origin: hash(origin), tick }
    }

    /// A hash of the origin. It is the same on every platform and in every release.
    pub const fn origin(self) -> u64 {
        self.origin
    }

    /// The tick of the spawn.
    pub const fn tick(self) -> Tick {
        self.tick
    }
}

/// The part of an event that no correction changes. See [`Game::event_key`](crate::Game::event_key).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventKey(u64);

impl EventKey {
    /// The key made of `parts`, such as an attacker and a target.
    pub fn new(parts: &impl State) -> Self {
        Self(hash(parts))
    }
}

/// FNV-1a of the canonical bytes. Spawn keys are checksummed and saved, so this can never change.
fn hash(value: &impl State) -> u64 {
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    value.encode(&mut hasher);
    hasher.0
}

struct Fnv(u64);

impl Sink for Fnv {
    fn put(&mut self, bytes: &[u8]) {
        for byte in bytes {
            self.0 = (self.0 ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_the_published_fnv_1a() {
        assert_eq!(SpawnKey::new(b"foobar", Tick::ZERO).origin(), 0x8594_4171_f739_67e8);
    }
}
