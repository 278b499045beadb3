use std::any::TypeId;

use crate::World;
use crate::query::{Declaration, SystemContext};

/// A system or a group: a name, and a place in the order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a system nor a group",
    note = "declare it with `system!` or `group!`"
)]
pub trait Label: 'static {
    /// The name in schedules, errors and reports.
    const NAME: &'static str;

    /// Where it belongs. With no rules, that is decided by when it was added.
    fn order() -> Order {
        Order::new()
    }
}

/// A stage of the pipeline, declared with `group!`. Its rules hold for every system inside it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a group, so it cannot be a `Parent`",
    note = "declare a group with `group!`; to follow a system, use `After=[…]`"
)]
pub trait Group: Label {}

/// Queries that run in turn, declared with `system!`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "declare it with `system!`"
)]
pub trait System: Label {
    #[doc(hidden)]
    const SOURCE_HASH: u64;
    #[doc(hidden)]
    fn queries() -> Vec<Declaration>;
    #[doc(hidden)]
    fn run(context: &mut SystemContext<'_>);
}

/// A system that is given the whole world, and need not be `Send`. It runs alone, on the thread
/// that added it.
///
/// Whatever it keeps in itself is not rewound, so that must not steer the simulation.
pub trait LocalSystem: Label {
    /// Does its part of one tick.
    fn run(&mut self, world: &mut World);
}

/// The rules that place a [`Label`].
#[derive(Debug, Default)]
#[must_use]
pub struct Order {
    pub(super) rules: Vec<(Relation, LabelInfo)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Relation {
    Parent,
    After,
    Before,
}

impl Order {
    /// No rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Inside this group.
    pub fn parent<G: Group>(self) -> Self {
        self.with::<G>(Relation::Parent)
    }

    /// After this system, or all of this group.
    pub fn after<L: Label>(self) -> Self {
        self.with::<L>(Relation::After)
    }

    /// Before this system, or all of this group.
    pub fn before<L: Label>(self) -> Self {
        self.with::<L>(Relation::Before)
    }

    fn with<L: Label>(mut self, relation: Relation) -> Self {
        self.rules.push((relation, LabelInfo::of::<L>()));
        self
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LabelInfo {
    pub(super) id: TypeId,
    pub(super) name: &'static str,
    pub(super) order: fn() -> Order,
}

impl LabelInfo {
    pub(super) fn of<L: Label>() -> Self {
        Self { id: TypeId::of::<L>(), name: L::NAME, order: L::order }
    }
}
