use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use rollback_ecs::{Field, Schedule, SchemaEntry, Shape, State};

use crate::{Game, Input, LoadError, SetupError, Simulation};

/// A game's tuning data, in a form that peers can compare field by field.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Tuning {
    shape: Shape,
    bytes: Vec<u8>,
}

impl Tuning {
    /// Captures parsed values, so that comments and line endings in their files count for nothing.
    pub fn of<T: State>(data: &T) -> Self {
        Self { shape: T::shape(), bytes: data.to_bytes() }
    }

    /// The data, if it was captured from a type of this shape.
    pub fn get<T: State>(&self) -> Option<T> {
        T::from_bytes(&self.bytes).ok().filter(|_| self.shape == T::shape())
    }

    /// Each number and text in it, by path.
    pub fn fields(&self) -> Vec<Field> {
        self.shape.fields(&self.bytes).unwrap_or_default()
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self::of(&())
    }
}

/// What two builds must have in common to play together. It travels as its [`State`] bytes.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    name: String,
    rules_version: u32,
    tick_rate: u32,
    schema: Vec<SchemaEntry>,
    input: Shape,
    max_input_bytes: u64,
    config: Shape,
    systems: Vec<String>,
    tuning: Tuning,
}

impl Identity {
    /// The identity of `game`, without setting up a match.
    pub fn of<G: Game>(game: &Arc<G>) -> Result<Self, SetupError> {
        Ok(Simulation::builder(game.clone()).empty()?.identity().clone())
    }

    pub(crate) fn new<G: Game>(game: &G, schema: Vec<SchemaEntry>, schedule: &Schedule) -> Self {
        Self {
            name: G::NAME.to_owned(),
            rules_version: G::RULES_VERSION,
            tick_rate: game.tick_rate(),
            schema,
            input: G::Input::shape(),
            max_input_bytes: G::Input::MAX_BYTES as u64,
            config: G::Config::shape(),
            systems: schedule.systems().iter().map(|system| system.name.to_owned()).collect(),
            tuning: game.tuning(),
        }
    }

    /// The game's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The version of its rules.
    pub fn rules_version(&self) -> u32 {
        self.rules_version
    }

    /// Ticks per second.
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// The types of its state, in order of name.
    pub fn schema(&self) -> &[SchemaEntry] {
        &self.schema
    }

    /// The names of its systems, in order.
    pub fn systems(&self) -> &[String] {
        &self.systems
    }

    /// Its tuning data.
    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// `game` with this identity, which may take other tuning data.
    pub(crate) fn tune<G: Game>(&self, game: &Arc<G>) -> Result<Arc<G>, LoadError> {
        let retuned = (game.tuning() != self.tuning).then(|| game.retuned(&self.tuning)).flatten();
        let game = retuned.map_or_else(|| game.clone(), Arc::new);
        Self::of(&game)?
            .difference(self)
            .map_or(Ok(game), |difference| Err(LoadError::OtherGame(difference)))
    }

    /// The first part in which `theirs` differs, or `None` if the two can play together.
    pub fn difference(&self, theirs: &Self) -> Option<IdentityDifference> {
        let differs = IdentityDifference::between;
        differs("the game", &self.name, &theirs.name)
            .or_else(|| differs("the rules version", &self.rules_version, &theirs.rules_version))
            .or_else(|| differs("the tick rate", &self.tick_rate, &theirs.tick_rate))
            .or_else(|| differs("the input type", &self.input, &theirs.input))
            .or_else(|| differs("the input size", &self.max_input_bytes, &theirs.max_input_bytes))
            .or_else(|| differs("the match config type", &self.config, &theirs.config))
            .or_else(|| self.schema_difference(theirs))
            .or_else(|| {
                differs(
                    "the order of systems",
                    &self.systems.join(", "),
                    &theirs.systems.join(", "),
                )
            })
            .or_else(|| self.tuning_difference(theirs))
    }

    fn schema_difference(&self, theirs: &Self) -> Option<IdentityDifference> {
        let names: BTreeSet<&str> =
            self.schema.iter().chain(&theirs.schema).map(|entry| entry.name.as_str()).collect();
        let describe = |identity: &Self, name: &str| {
            let found = identity.schema.binary_search_by(|entry| entry.name.as_str().cmp(name));
            found.map_or_else(|_| "absent".to_owned(), |at| identity.schema[at].to_string())
        };
        names.into_iter().find_map(|name| {
            let part = format!("the type `{name}`");
            IdentityDifference::between(&part, &describe(self, name), &describe(theirs, name))
        })
    }

    fn tuning_difference(&self, theirs: &Self) -> Option<IdentityDifference> {
        let (ours, theirs) = (&self.tuning, &theirs.tuning);
        if ours.shape != theirs.shape || ours.bytes == theirs.bytes {
            return IdentityDifference::between(
                "the tuning data's type",
                &ours.shape,
                &theirs.shape,
            );
        }
        let fields = ours.shape.differences(&ours.bytes, &theirs.bytes).unwrap_or_default();
        let side = |value: Option<String>| value.unwrap_or_else(|| "absent".to_owned());
        let (part, ours, theirs) = match fields.into_iter().next() {
            Some(field) if field.path.is_empty() => {
                ("the tuning data".to_owned(), side(field.left), side(field.right))
            }
            Some(field) => (
                format!("the tuning data at `{}`", field.path),
                side(field.left),
                side(field.right),
            ),
            None => ("the tuning data".to_owned(), "readable".to_owned(), "damaged".to_owned()),
        };
        Some(IdentityDifference { part, ours, theirs })
    }
}

/// One part in which two identities differ.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{part} differs: {ours} here, {theirs} there")]
#[non_exhaustive]
pub struct IdentityDifference {
    /// Which part, such as "the tick rate".
    pub part: String,
    /// Its value in the identity that was asked.
    pub ours: String,
    /// Its value in the other one.
    pub theirs: String,
}

impl IdentityDifference {
    fn between(part: &str, ours: &dyn fmt::Display, theirs: &dyn fmt::Display) -> Option<Self> {
        let (ours, theirs) = (ours.to_string(), theirs.to_string());
        let clean = |text: &str| text.replace(char::is_control, "?");
        (ours != theirs).then(|| Self {
            part: clean(part),
            ours: clean(&ours),
            theirs: clean(&theirs),
        })
    }
}
