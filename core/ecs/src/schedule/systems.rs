//! The systems that a world has been given.

use send_wrapper::SendWrapper;

use super::label::LabelInfo;
use super::waves::{self, Step};
use super::{LocalSystem, ScheduleError, System, order};
use crate::World;
use crate::query::{Access, Plan, SystemContext, Workspace};
use crate::registry::Registry;

/// Waking another thread costs about as much as this many visits of a very light query.
const DEFAULT_PARALLEL_THRESHOLD_VISITS: usize = 1 << 16;

type Hook = Box<dyn Fn(&mut World) + Send + Sync>;
type LocalBody = Box<dyn FnMut(&mut World)>;

pub(super) enum Body {
    Queries(fn(&mut SystemContext<'_>)),
    /// The wrapper panics if it is used from another thread, so the world can stay `Send`.
    Local(SendWrapper<LocalBody>),
}

pub(super) struct Entry {
    pub(super) label: LabelInfo,
    pub(super) body: Body,
    pub(super) source_hash: u64,
    pub(super) plans: Vec<Plan>,
    pub(super) hooks: Vec<Hook>,
    pub(super) workspace: Workspace,
    /// Set while it is part of the running wavefront.
    pub(super) in_wave: bool,
}

pub(crate) struct Systems {
    /// In the order in which they were added.
    pub(super) entries: Vec<Entry>,
    /// In sequential order. Emptied by any change, and made again by the next run.
    pub(super) steps: Vec<Step>,
    pub(super) parallel_threshold_visits: usize,
}

impl Systems {
    pub(crate) fn new() -> Self {
        Self {
            entries: Vec::new(),
            steps: Vec::new(),
            parallel_threshold_visits: DEFAULT_PARALLEL_THRESHOLD_VISITS,
        }
    }

    pub(super) fn arrange(&self, registry: &Registry) -> Result<Vec<Step>, ScheduleError> {
        let labels: Vec<LabelInfo> = self.entries.iter().map(|entry| entry.label).collect();
        Ok(waves::cut(order::sort(&labels)?, |system| {
            let entry = &self.entries[system];
            let alone = matches!(entry.body, Body::Local(_)) || !entry.hooks.is_empty();
            (Access::of(&entry.plans, registry), alone)
        }))
    }
}

impl World {
    /// Adds a system, and the types in its signatures. Systems are not state: a rewind keeps them.
    /// One with a `Changed` list sees every existing value as new, and ends the earlier history.
    ///
    /// # Panics
    /// If the schema is frozen, if the world has a system of that name, if one of its types cannot join the schema, or if a
    /// query borrows a type twice and at least once mutably.
    #[track_caller]
    pub fn add_system<S: System>(&mut self) -> &mut Self {
        self.assert_new(S::NAME);
        let mut plans = Vec::new();
        for declaration in S::queries() {
            plans.push(Plan::register(S::NAME, declaration, self));
        }
        self.add_entry(LabelInfo::of::<S>(), Body::Queries(S::run), S::SOURCE_HASH, plans)
    }

    /// Adds a system that need not be `Send`. From then on the world must be run and dropped on
    /// this thread.
    ///
    /// # Panics
    /// If the schema is frozen, or the world has a system of that name.
    #[track_caller]
    pub fn add_local_system<S: LocalSystem>(&mut self, mut system: S) -> &mut Self {
        self.assert_new(S::NAME);
        let body: LocalBody = Box::new(move |world| system.run(world));
        self.add_entry(LabelInfo::of::<S>(), Body::Local(SendWrapper::new(body)), 0, Vec::new())
    }

    /// A wavefront uses other threads only if, in the last tick, its systems apart from the busiest
    /// visited this many entities. The default is 65,536; lower it if your systems do much work for
    /// each entity. It never changes a result, and does nothing without the `parallel` feature.
    #[track_caller]
    pub fn set_parallel_threshold(&mut self, visits: usize) -> &mut Self {
        self.idle_systems("set_parallel_threshold").parallel_threshold_visits = visits;
        self
    }

    /// Makes `hook` the last part of the system with this name, for tools that watch a system or
    /// plant a fault in it. Says whether there is such a system.
    #[doc(hidden)]
    #[track_caller]
    pub fn extend_system(
        &mut self,
        name: &str,
        hook: impl Fn(&mut World) + Send + Sync + 'static,
    ) -> bool {
        let systems = self.idle_systems("extend_system");
        let Some(entry) = systems.entries.iter_mut().find(|entry| entry.label.name == name) else {
            return false;
        };
        entry.hooks.push(Box::new(hook));
        systems.steps.clear();
        true
    }

    #[track_caller]
    fn assert_new(&mut self, name: &str) {
        assert!(
            !self.registry.frozen,
            "`{name}` cannot be added: the schema is frozen; a game adds its systems in `register`"
        );
        let is_taken =
            self.idle_systems("add_system").entries.iter().any(|entry| entry.label.name == name);
        assert!(!is_taken, "the world has a system named `{name}` already");
    }

    fn add_entry(
        &mut self,
        label: LabelInfo,
        body: Body,
        source_hash: u64,
        plans: Vec<Plan>,
    ) -> &mut Self {
        let systems = self.idle_systems("add_system");
        let workspace = Workspace::default();
        systems.entries.push(Entry {
            label,
            body,
            source_hash,
            plans,
            hooks: Vec::new(),
            workspace,
            in_wave: false,
        });
        systems.steps.clear();
        self
    }

    #[track_caller]
    pub(super) fn idle_systems(&mut self, method: &str) -> &mut Systems {
        self.systems.as_deref_mut().unwrap_or_else(|| busy(method))
    }

    #[track_caller]
    #[inline]
    pub(crate) fn assert_idle(&self, method: &str) {
        if self.systems.is_none() {
            busy(method);
        }
    }
}

#[track_caller]
#[cold]
pub(super) fn busy(method: &str) -> ! {
    panic!("`{method}` cannot be called while a tick is running, or after a system has panicked")
}
