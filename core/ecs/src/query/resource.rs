//! Resources as parameters.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::declaration::{Declaration, Role};
use super::lender::Lender;
use super::parameter::{Parameter, same_on_every_visit};
use crate::Resource;
use crate::storage::{IndexSet, Table, Values};
use crate::world::RESOURCE_INDEX;

/// A resource, to read. The query panics if it is not set, unless it takes `Option<Res<R>>`.
pub struct Res<'a, R>(&'a R);

/// A resource, to read and write. It counts as written only if it is dereferenced mutably. The
/// query panics if it is not set, unless it takes `Option<&mut ResMut<R>>`.
pub struct ResMut<'a, R> {
    held: &'a IndexSet,
    table: &'a mut Table<R>,
}

const LENT_WHEN_SET: &str = "a resource is lent only when it is set";

impl<R> Res<'_, R> {
    #[inline(always)]
    fn reborrow(&mut self) -> Res<'_, R> {
        *self
    }

    #[inline(always)]
    fn reborrow_optional(this: &mut Option<Self>) -> Option<Res<'_, R>> {
        *this
    }
}

impl<R> ResMut<'_, R> {
    #[inline(always)]
    fn reborrow(&mut self) -> ResMut<'_, R> {
        ResMut { held: self.held, table: self.table }
    }

    #[inline(always)]
    fn reborrow_optional(this: &mut Option<Self>) -> Option<ResMut<'_, R>> {
        this.as_mut().map(Self::reborrow)
    }
}

impl<R> Clone for Res<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Res<'_, R> {}

impl<R> Deref for Res<'_, R> {
    type Target = R;

    #[inline(always)]
    fn deref(&self) -> &R {
        self.0
    }
}

impl<R: Resource> Deref for ResMut<'_, R> {
    type Target = R;

    #[inline]
    fn deref(&self) -> &R {
        Values::new(self.held, self.table).get(RESOURCE_INDEX).expect(LENT_WHEN_SET)
    }
}

impl<R: Resource> DerefMut for ResMut<'_, R> {
    #[inline]
    fn deref_mut(&mut self) -> &mut R {
        self.table.get_mut(self.held, RESOURCE_INDEX).expect(LENT_WHEN_SET)
    }
}

#[cold]
fn not_set(lender: &Lender<'_>, name: &str) -> ! {
    panic!(
        "`{}` needs the resource `{name}`, which is not set; call `set_resource` first, or make the \
         parameter an `Option`",
        lender.plan.full_name()
    )
}

impl<R: Resource> Parameter for Option<Res<'_, R>> {
    same_on_every_visit!('a => Option<Res<'a, R>>, Res::reborrow_optional);

    fn declare(declaration: &mut Declaration) {
        declaration.add::<R>(Role::Borrow { mutably: false, required: false });
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> Option<Res<'q, R>> {
        lender.read().get(RESOURCE_INDEX).map(Res)
    }
}

impl<R: Resource> Parameter for Option<ResMut<'_, R>> {
    same_on_every_visit!('a => Option<ResMut<'a, R>>, ResMut::reborrow_optional);

    fn declare(declaration: &mut Declaration) {
        declaration.add::<R>(Role::Borrow { mutably: true, required: false });
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> Option<ResMut<'q, R>> {
        let (held, table) = lender.write();
        (!held.is_empty()).then_some(ResMut { held, table })
    }
}

macro_rules! required {
    ($($handle:ident),*) => {$(
        impl<R: Resource> Parameter for $handle<'_, R> {
            same_on_every_visit!('a => $handle<'a, R>, $handle::reborrow);

            fn declare(declaration: &mut Declaration) {
                Option::<Self>::declare(declaration);
            }

            #[inline(always)]
            fn lend<'q>(lender: &mut Lender<'q>) -> $handle<'q, R> {
                Option::<Self>::lend(lender).unwrap_or_else(|| not_set(lender, R::NAME))
            }
        }
    )*};
}

required!(Res, ResMut);

impl<R: Resource + fmt::Debug> fmt::Debug for Res<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        R::fmt(self, f)
    }
}

impl<R: Resource + fmt::Debug> fmt::Debug for ResMut<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        R::fmt(self, f)
    }
}
