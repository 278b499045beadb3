use super::Label;
use super::systems::{Body, Entry, Systems, busy};
use super::waves::Step;
use crate::World;
use crate::error::or_panic;

impl World {
    /// Runs the next tick. With the `parallel` feature, busy wavefronts use rayon's current pool;
    /// the result is always that of [`run_sequential`](Self::run_sequential).
    ///
    /// # Panics
    /// If the systems' order has a cycle, which [`schedule`](Self::schedule) returns as an error.
    #[track_caller]
    pub fn run(&mut self) {
        self.run_with(|_| {});
    }

    /// Runs the next tick, and lets `prepare` write to it before the systems do. This is how a
    /// tick's inputs get in.
    #[track_caller]
    pub fn run_with(&mut self, prepare: impl FnOnce(&mut World)) {
        let mut systems = self.take_systems("run");
        self.advance();
        prepare(self);
        systems.run(self);
        self.systems = Some(systems);
    }

    /// Runs the next tick on this thread, one system after another.
    #[track_caller]
    pub fn run_sequential(&mut self) {
        let mut systems = self.take_systems("run_sequential");
        self.advance();
        systems.run_sequential(self);
        self.systems = Some(systems);
    }

    /// Like [`run_with`](Self::run_with) on this thread, but shows the world to `observe` after
    /// `prepare` and after each system.
    #[track_caller]
    #[doc(hidden)]
    pub fn run_observed(
        &mut self,
        prepare: impl FnOnce(&mut World),
        mut observe: impl FnMut(&World),
    ) {
        let mut systems = self.take_systems("run_observed");
        self.advance();
        prepare(self);
        observe(self);
        for step in &systems.steps {
            systems.entries[step.system].run(step, self);
            observe(self);
        }
        self.systems = Some(systems);
    }

    /// Runs the next tick with only these systems, given by their places in the
    /// [`schedule`](Self::schedule). Their queries match only entities in the scope, and what they
    /// do to others by handle is taken back.
    #[doc(hidden)]
    #[track_caller]
    pub fn raw_run_scoped(&mut self, places: &[usize], prepare: &mut dyn FnMut(&mut World)) {
        let mut systems = self.take_systems("raw_run_scoped");
        self.advance();
        prepare(self);
        if !places.is_empty() {
            self.is_scoped = true;
            for step in places.iter().map(|place| &systems.steps[*place]) {
                systems.entries[step.system].run(step, self);
            }
            self.is_scoped = false;
            self.undo_outside_scope();
        }
        self.systems = Some(systems);
    }

    /// Runs one system that was added, as part of the current tick.
    ///
    /// # Panics
    /// If it was not added, or the systems' order has a cycle.
    #[track_caller]
    pub fn run_system<S: Label>(&mut self) {
        let id = std::any::TypeId::of::<S>();
        let entries = &self.idle_systems("run_system").entries;
        let Some(system) = entries.iter().position(|entry| entry.label.id == id) else {
            panic!("`{}` is not a system of this world; add it first", S::NAME);
        };
        let mut systems = self.take_systems("run_system");
        let Systems { entries, steps, .. } = &mut *systems;
        steps
            .iter()
            .filter(|step| step.system == system)
            .for_each(|step| entries[system].run(step, self));
        self.systems = Some(systems);
    }

    #[track_caller]
    fn take_systems(&mut self, method: &str) -> Box<Systems> {
        let Some(systems) = &mut self.systems else { busy(method) };
        if systems.steps.len() != systems.entries.len() {
            systems.steps = or_panic(systems.arrange(&self.registry));
        }
        self.systems.take().unwrap_or_else(|| busy(method))
    }
}

impl Entry {
    fn run(&mut self, step: &Step, world: &mut World) {
        if let Body::Local(body) = &mut self.body {
            assert!(
                body.valid(),
                "the local system `{}` must run on the thread that added it",
                self.label.name
            );
            body(world);
        } else {
            self.workspace.take(world, &step.access.writes);
            self.run_queries(world);
            self.workspace.give_back(world);
            self.workspace.apply(world);
        }
        self.hooks.iter().for_each(|hook| hook(world));
    }

    #[inline]
    fn run_queries(&mut self, world: &World) {
        if let Body::Queries(body) = self.body {
            self.workspace.run(world, &self.plans, body);
        }
    }
}

impl Systems {
    fn run_sequential(&mut self, world: &mut World) {
        self.steps.iter().for_each(|step| self.entries[step.system].run(step, world));
    }

    fn run(&mut self, world: &mut World) {
        let visits = || self.entries.iter().map(|entry| entry.workspace.visits).sum::<usize>();
        if !cfg!(feature = "parallel")
            || self.entries.len() < 2
            || visits() < self.parallel_threshold_visits
        {
            return self.run_sequential(world);
        }
        let last_wave = self.steps.iter().map(|step| step.wave).max().unwrap_or(0);
        (0..=last_wave).for_each(|wave| self.run_wave(wave, world));
    }

    fn run_wave(&mut self, wave: usize, world: &mut World) {
        let Self { entries, steps, parallel_threshold_visits } = self;
        let members = || steps.iter().filter(|step| step.wave == wave);
        let visits = || members().map(|step| entries[step.system].workspace.visits);
        let shareable_visits = visits().sum::<usize>() - visits().max().unwrap_or(0);
        if members().count() < 2 || shareable_visits < *parallel_threshold_visits {
            return members().for_each(|step| entries[step.system].run(step, world));
        }
        for step in members() {
            entries[step.system].in_wave = true;
            entries[step.system].workspace.take(world, &step.access.writes);
        }
        let shared = &*world;
        for_each_in_parallel(entries, |entry| {
            if std::mem::take(&mut entry.in_wave) {
                entry.run_queries(shared);
            }
        });
        members().for_each(|step| entries[step.system].workspace.give_back(world));
        members().for_each(|step| entries[step.system].workspace.apply(world));
    }
}

#[cfg(feature = "parallel")]
fn for_each_in_parallel(entries: &mut [Entry], each: impl Fn(&mut Entry) + Send + Sync) {
    use rayon::prelude::*;
    entries.par_iter_mut().with_max_len(1).for_each(each);
}

#[cfg(not(feature = "parallel"))]
fn for_each_in_parallel(entries: &mut [Entry], each: impl Fn(&mut Entry)) {
    entries.iter_mut().for_each(each);
}
