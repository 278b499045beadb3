//! What the loop needs of each parameter.

use super::declaration::Declaration;
use super::lender::Lender;
use crate::entity::{Entities, Generation};
use crate::storage::{Slot, index_of, position_in};
use crate::{Entity, Tick};

/// Something that a query can ask for. It is narrowed from a table to a block to one visit, so
/// that the work of each level is done once, and a block's loop sees only slices and registers.
///
/// `DENSE` says that the matched slots are the block's first `len`, as in a full block. Then the n-th
/// visit is to the n-th value of each required component, and the loop is a plain one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a query",
    label = "not a query parameter",
    note = "read a component with `View<T>` and write it with `&mut ViewMut<T>`; for a resource, use `Res<T>` or `&mut ResMut<T>`",
    note = "the others are `Entity`, `Tick`, `Lookup<T>`, `&mut LookupMut<T>`, `&mut Commands`, `&mut Edit<T>` and `&mut Emit<E>`"
)]
pub trait Parameter {
    type Table<'q>;
    type Block<'b>;
    type Item<'i>;
    /// What a block leaves to be recorded, once it no longer borrows the table.
    type Left;

    fn declare(declaration: &mut Declaration);
    fn lend<'q>(lender: &mut Lender<'q>) -> Self::Table<'q>;

    fn enter<'b, const DENSE: bool>(
        table: &'b mut Self::Table<'_>,
        block: usize,
        len: usize,
    ) -> Self::Block<'b>;
    fn visit<'i, const DENSE: bool>(
        block: &'i mut Self::Block<'_>,
        slot: Slot,
        position: usize,
    ) -> Self::Item<'i>;

    #[inline(always)]
    fn after_visit(_: &mut Self::Block<'_>, _: Slot) {}

    fn finish(block: Self::Block<'_>) -> Self::Left;

    #[inline(always)]
    fn leave<const DENSE: bool>(
        _: &mut Self::Table<'_>,
        _block: usize,
        _matched: u128,
        _: Self::Left,
    ) {
    }
}

/// The items of [`Parameter`] for one that is the same on every visit. `$reborrow` shortens it.
macro_rules! same_on_every_visit {
    ($lifetime:lifetime => $handle:ty, $reborrow:expr) => {
        type Table<$lifetime> = $handle;
        type Block<$lifetime> = $handle;
        type Item<$lifetime> = $handle;
        type Left = ();

        #[inline(always)]
        fn enter<'b, const DENSE: bool>(
            table: &'b mut Self::Table<'_>,
            _: usize,
            _: usize,
        ) -> Self::Block<'b> {
            $reborrow(table)
        }

        #[inline(always)]
        fn visit<'i, const DENSE: bool>(
            block: &'i mut Self::Block<'_>,
            _: $crate::storage::Slot,
            _: usize,
        ) -> Self::Item<'i> {
            $reborrow(block)
        }

        #[inline(always)]
        fn finish(_: Self::Block<'_>) {}
    };
}

pub(super) use same_on_every_visit;

#[inline(always)]
pub(super) fn copied<T: Copy>(handle: &mut T) -> T {
    *handle
}

impl Parameter for () {
    same_on_every_visit!('a => (), copied);

    fn declare(_: &mut Declaration) {}

    #[inline(always)]
    fn lend(_: &mut Lender<'_>) {}
}

impl Parameter for Tick {
    same_on_every_visit!('a => Tick, copied);

    fn declare(_: &mut Declaration) {}

    #[inline(always)]
    fn lend(lender: &mut Lender<'_>) -> Self {
        lender.world.tick
    }
}

/// One block's generations.
pub struct Handles<'a> {
    number: usize,
    held: u128,
    generations: &'a [Generation],
}

impl Parameter for Entity {
    type Table<'q> = Entities<'q>;
    type Block<'b> = Handles<'b>;
    type Item<'i> = Self;
    type Left = ();

    fn declare(declaration: &mut Declaration) {
        declaration.per_entity = true;
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> Entities<'q> {
        lender.entities()
    }

    #[inline(always)]
    fn enter<'b, const DENSE: bool>(
        table: &'b mut Entities<'_>,
        block: usize,
        _: usize,
    ) -> Handles<'b> {
        Handles {
            number: block,
            held: table.generations.word(block),
            generations: table.generations.block(block),
        }
    }

    #[inline(always)]
    fn visit<'i, const DENSE: bool>(
        block: &'i mut Self::Block<'_>,
        slot: Slot,
        _: usize,
    ) -> Self::Item<'i> {
        // Every entity has a generation. With no panic here, a visit that ignores its handle is free.
        let generation = block.generations.get(position_in::<Generation>(block.held, slot));
        Self::new(index_of(block.number, slot), generation.map_or(0, |held| held.generation))
    }

    #[inline(always)]
    fn finish(_: Handles<'_>) {}
}

/// A list of parameters is a first one and the rest.
#[diagnostic::do_not_recommend]
impl<A: Parameter, B: Parameter> Parameter for (A, B) {
    type Table<'q> = (A::Table<'q>, B::Table<'q>);
    type Block<'b> = (A::Block<'b>, B::Block<'b>);
    type Item<'i> = (A::Item<'i>, B::Item<'i>);
    type Left = (A::Left, B::Left);

    fn declare(declaration: &mut Declaration) {
        A::declare(declaration);
        B::declare(declaration);
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> Self::Table<'q> {
        (A::lend(lender), B::lend(lender))
    }

    #[inline(always)]
    fn enter<'b, const DENSE: bool>(
        table: &'b mut Self::Table<'_>,
        block: usize,
        len: usize,
    ) -> Self::Block<'b> {
        (A::enter::<DENSE>(&mut table.0, block, len), B::enter::<DENSE>(&mut table.1, block, len))
    }

    #[inline(always)]
    fn visit<'i, const DENSE: bool>(
        block: &'i mut Self::Block<'_>,
        slot: Slot,
        position: usize,
    ) -> Self::Item<'i> {
        (
            A::visit::<DENSE>(&mut block.0, slot, position),
            B::visit::<DENSE>(&mut block.1, slot, position),
        )
    }

    #[inline(always)]
    fn after_visit(block: &mut Self::Block<'_>, slot: Slot) {
        A::after_visit(&mut block.0, slot);
        B::after_visit(&mut block.1, slot);
    }

    #[inline(always)]
    fn finish(block: Self::Block<'_>) -> Self::Left {
        (A::finish(block.0), B::finish(block.1))
    }

    #[inline(always)]
    fn leave<const DENSE: bool>(
        table: &mut Self::Table<'_>,
        block: usize,
        matched: u128,
        left: Self::Left,
    ) {
        A::leave::<DENSE>(&mut table.0, block, matched, left.0);
        B::leave::<DENSE>(&mut table.1, block, matched, left.1);
    }
}
