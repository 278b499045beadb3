use crate::{DecodeError, Entity, MAX_ENTITIES, Tick};

/// Why a tick is out of reach. The world is as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HistoryError {
    /// The tick has left the history.
    #[error("tick {asked} is no longer retained; the oldest is {oldest}")]
    TooOld {
        /// The tick that was asked for.
        asked: Tick,
        /// The oldest retained tick.
        oldest: Tick,
    },
    /// The tick has not run.
    #[error("tick {asked} has not run; the world is at tick {current}")]
    Future {
        /// The tick that was asked for.
        asked: Tick,
        /// The world's tick.
        current: Tick,
    },
}

/// Why a world refused a change. The world is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// The handle resolves to nothing.
    #[error("entity {0} does not exist: it was destroyed, or a rewind undid its spawn")]
    Stale(Entity),
    /// Every index that `spawn` may use is taken.
    #[error("no entity index is free in {start}..{end} (a world holds at most {MAX_ENTITIES})")]
    EntityLimit {
        /// The first index of the world's spawn range.
        start: u32,
        /// The index after its last.
        end: u32,
    },
    /// An entity was to be placed past the entity limit.
    #[error("entity {0} cannot be placed: indices end below {MAX_ENTITIES}")]
    IndexOutOfRange(Entity),
    /// An entity was to be placed where this one lives.
    #[error("that index is taken by entity {0}")]
    Occupied(Entity),
    /// The type is not in the schema, and the schema is frozen or the type was given by name.
    #[error(
        "`{0}` is not in the schema; name it in a system's signature, or list it with `world.register::<{0}>()`"
    )]
    Unlisted(String),
    /// Two types have one name.
    #[error("`{first}` and `{second}` are both named `{name}`; give one `#[state(name = \"…\")]`")]
    #[non_exhaustive]
    DuplicateName {
        /// The name.
        name: String,
        /// The Rust type that has it.
        first: &'static str,
        /// The Rust type that wants it.
        second: &'static str,
    },
    /// A value was given by name for a place that cannot hold it.
    #[error("`{0}` cannot be written there: a component needs an entity, and a resource has none")]
    WrongKind(String),
    /// A value was given as bytes that do not encode one.
    #[error("the bytes are not a value of that type: {0}")]
    Undecodable(#[from] DecodeError),
}

/// For the methods that treat these errors as the caller's bug.
#[track_caller]
pub(crate) fn or_panic<T, E: std::fmt::Display>(result: Result<T, E>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
