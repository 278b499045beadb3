//! `query!` outside a system.

use super::context::Workspace;
use super::declaration::Declaration;
use super::parameter::Parameter;
use super::plan::{Access, Plan};
use crate::World;

impl World {
    #[doc(hidden)]
    #[track_caller]
    #[inline(always)]
    pub fn __query<P: Parameter>(&self, declaration: Declaration, body: impl FnMut(P::Item<'_>)) {
        let plans = [Plan::bind("", declaration, &self.registry)];
        assert!(
            plans[0].only_reads(),
            "this `query!` writes through a type alias; take that parameter as `&mut`, so that the \
             macro borrows the world mutably"
        );
        Workspace::default().run(
            self,
            &plans,
            #[inline(always)]
            |context| context.run_query::<P>(0, body),
        );
    }

    #[doc(hidden)]
    #[track_caller]
    #[inline(always)]
    pub fn __query_mut<P: Parameter>(
        &mut self,
        declaration: Declaration,
        body: impl FnMut(P::Item<'_>),
    ) {
        let plans = [Plan::register("", declaration, self)];
        let mut workspace = Workspace::default();
        workspace.take(self, &Access::of(&plans, &self.registry).writes);
        workspace.run(
            self,
            &plans,
            #[inline(always)]
            |context| context.run_query::<P>(0, body),
        );
        workspace.give_back(self);
        workspace.apply(self);
    }
}
