//! The matched entity's own components.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::declaration::{Declaration, Role};
use super::lender::Lender;
use super::parameter::Parameter;
use crate::Component;
use crate::codec::Codec;
use crate::storage::{BlockWriter, Slot, TableWriter, Values, Visited, position_in};

/// The matched entity's `T`, to read.
pub struct View<'a, T>(&'a T);

/// The matched entity's `T`, to read and write. It counts as written, and is cloned for the
/// history, only if it is dereferenced mutably.
pub struct ViewMut<'a, T> {
    value: &'a mut T,
    /// Where the old value must go before the first write, unless the history has it already.
    log: Option<&'a mut Vec<T>>,
    wrote: &'a mut bool,
}

impl<'a, T> ViewMut<'a, T> {
    #[inline(always)]
    pub(crate) fn new(value: &'a mut T, log: Option<&'a mut Vec<T>>, wrote: &'a mut bool) -> Self {
        Self { value, log, wrote }
    }
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

impl<T> Deref for View<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> Deref for ViewMut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T: Component> DerefMut for ViewMut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        if let Some(log) = self.log.take() {
            log.push(T::Codec::copy(self.value));
        }
        *self.wrote = true;
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: fmt::Debug> fmt::Debug for ViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

fn declare<T: Component>(declaration: &mut Declaration, mutably: bool, required: bool) {
    declaration.per_entity = true;
    declaration.add::<T>(Role::Borrow { mutably, required });
}

impl<T: Component> Parameter for View<'_, T> {
    type Table<'q> = Values<'q, T>;
    type Block<'b> = (u128, &'b [T]);
    type Item<'i> = View<'i, T>;
    type Left = ();

    fn declare(declaration: &mut Declaration) {
        declare::<T>(declaration, false, true);
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> Values<'q, T> {
        lender.read()
    }

    #[inline(always)]
    fn enter<'b, const DENSE: bool>(
        table: &'b mut Values<'_, T>,
        block: usize,
        len: usize,
    ) -> Self::Block<'b> {
        let values = table.block(block);
        (table.word(block), if DENSE { &values[..len] } else { values })
    }

    #[inline(always)]
    fn visit<'i, const DENSE: bool>(
        block: &'i mut Self::Block<'_>,
        slot: Slot,
        position: usize,
    ) -> View<'i, T> {
        View(&block.1[if DENSE { position } else { position_in::<T>(block.0, slot) }])
    }

    #[inline(always)]
    fn finish(_: Self::Block<'_>) {}
}

impl<T: Component> Parameter for ViewMut<'_, T> {
    type Table<'q> = TableWriter<'q, T>;
    type Block<'b> = BlockWriter<'b, T>;
    type Item<'i> = ViewMut<'i, T>;
    type Left = Visited;

    fn declare(declaration: &mut Declaration) {
        declare::<T>(declaration, true, true);
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> TableWriter<'q, T> {
        let (held, table) = lender.write();
        TableWriter::new(held, table)
    }

    #[inline(always)]
    fn enter<'b, const DENSE: bool>(
        table: &'b mut Self::Table<'_>,
        block: usize,
        len: usize,
    ) -> Self::Block<'b> {
        table.enter::<DENSE>(block, len)
    }

    #[inline(always)]
    fn visit<'i, const DENSE: bool>(
        block: &'i mut Self::Block<'_>,
        slot: Slot,
        position: usize,
    ) -> ViewMut<'i, T> {
        block.visit::<DENSE>(slot, position)
    }

    #[inline(always)]
    fn after_visit(block: &mut Self::Block<'_>, slot: Slot) {
        block.after_visit(slot);
    }

    #[inline(always)]
    fn finish(block: Self::Block<'_>) -> Visited {
        block.finish()
    }

    #[inline(always)]
    fn leave<const DENSE: bool>(
        table: &mut Self::Table<'_>,
        block: usize,
        matched: u128,
        left: Visited,
    ) {
        table.leave::<DENSE>(block, matched, left);
    }
}

/// An optional view has no say in which entities match, so it never takes the dense path.
macro_rules! optional {
    ($view:ident, mutably: $mutably:literal) => {
        impl<'a, T: Component> Parameter for Option<$view<'a, T>> {
            type Table<'q> = <$view<'a, T> as Parameter>::Table<'q>;
            type Block<'b> = Option<(u128, <$view<'a, T> as Parameter>::Block<'b>)>;
            type Item<'i> = Option<$view<'i, T>>;
            type Left = Option<<$view<'a, T> as Parameter>::Left>;

            fn declare(declaration: &mut Declaration) {
                declare::<T>(declaration, $mutably, false);
            }

            #[inline(always)]
            fn lend<'q>(lender: &mut Lender<'q>) -> Self::Table<'q> {
                $view::<T>::lend(lender)
            }

            #[inline(always)]
            fn enter<'b, const DENSE: bool>(
                table: &'b mut Self::Table<'_>,
                block: usize,
                _: usize,
            ) -> Self::Block<'b> {
                let word = table.word(block);
                (word != 0).then(|| (word, $view::<T>::enter::<false>(table, block, 0)))
            }

            #[inline(always)]
            fn visit<'i, const DENSE: bool>(
                block: &'i mut Self::Block<'_>,
                slot: Slot,
                _: usize,
            ) -> Self::Item<'i> {
                let (_, block) = block.as_mut().filter(|(word, _)| word & slot.bit != 0)?;
                Some($view::<T>::visit::<false>(block, slot, 0))
            }

            #[inline(always)]
            fn after_visit(block: &mut Self::Block<'_>, slot: Slot) {
                if let Some((_, block)) = block {
                    $view::<T>::after_visit(block, slot);
                }
            }

            #[inline(always)]
            fn finish(block: Self::Block<'_>) -> Self::Left {
                block.map(|(_, block)| $view::<T>::finish(block))
            }

            #[inline(always)]
            fn leave<const DENSE: bool>(
                table: &mut Self::Table<'_>,
                block: usize,
                matched: u128,
                left: Self::Left,
            ) {
                if let Some(left) = left {
                    let visited = matched & table.word(block);
                    $view::<T>::leave::<false>(table, block, visited, left);
                }
            }
        }
    };
}

optional!(View, mutably: false);
optional!(ViewMut, mutably: true);
