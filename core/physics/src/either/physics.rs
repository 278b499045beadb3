use std::fmt;
use std::sync::Arc;

use retick::prelude::*;

use super::solver::{Settings, Solver};
use super::{Contact, ContactEvent, Fault, Vector};
use crate::common::Engine;

const EARTH_GRAVITY: f32 = 9.81;

/// The resource that holds the settings and the solver. Set it in each round's set-up. Reports call
/// it `physics.World`.
///
/// Its methods tell of the world as the last step left it. So they know nothing of a collider that
/// was added or moved since, and nothing at all before the round's first step.
#[derive(Resource, Clone)]
// Reports go in order of name, and a body's pose and velocity say more than the solver's bytes.
#[state(name = "physics.World")]
pub struct Physics {
    /// In units per second squared. The default is 9.81 downwards.
    pub gravity: Vector,
    /// Ticks per second: the game's [`tick_rate`](Game::tick_rate).
    pub tick_rate: u32,
    /// 0 pauses, and 0.5 is slow motion. The default is 1.
    pub time_scale: f32,
    /// More make tall stacks and long chains stiffer, and cost more. The default is 4.
    pub substeps: u8,
    /// Scales the solver's tolerances, for a game that measures in pixels. The default is 1.
    pub units_per_metre: f32,
    /// The speed to which every body is held, in metres per second. The default is 400.
    pub max_speed: f32,
    /// The schema names it too, but a bare world's snapshot describes only types that have values.
    engine: Engine,
    /// History shares it, and a step that changes anything makes a new one.
    pub(super) solver: Arc<Solver>,
}

impl Physics {
    /// An empty world that steps this many times a second.
    pub fn new(tick_rate: u32) -> Self {
        Self {
            gravity: Vector::ZERO - Vector::Y * EARTH_GRAVITY,
            tick_rate,
            time_scale: 1.0,
            substeps: 4,
            units_per_metre: 1.0,
            max_speed: 400.0,
            engine: Engine::Rapier0_36_1Revision1,
            solver: Arc::default(),
        }
    }

    super::setters! {
        with_gravity(gravity: Vector);
        with_time_scale(time_scale: f32);
        with_substeps(substeps: u8);
        with_units_per_metre(units_per_metre: f32);
        with_max_speed(max_speed: f32);
    }

    /// What began and ceased to touch in the last step, in order of the entities.
    pub fn events(&self) -> &[ContactEvent] {
        &self.solver.record.events
    }

    /// Everything that touches, asleep or not, in order of the entities.
    pub fn contacts(&self) -> &[Contact] {
        &self.solver.record.contacts
    }

    /// What this collider touches, each [`seen_from`](Contact::seen_from) it.
    pub fn contacts_of(&self, collider: Entity) -> impl Iterator<Item = Contact> {
        self.contacts().iter().filter_map(move |contact| contact.seen_from(collider))
    }

    /// The components that the last step refused. Each is also logged as a warning when it appears.
    pub fn faults(&self) -> &[Fault] {
        &self.solver.record.faults
    }

    /// The mass of a body with all its colliders.
    pub fn mass(&self, body: Entity) -> Option<f32> {
        self.solver.body(body).map(|raw| raw.mass())
    }

    /// Where a body's centre of mass is in the world.
    pub fn centre_of_mass(&self, body: Entity) -> Option<Vector> {
        self.solver.body(body).map(|raw| Vector::from_raw(raw.center_of_mass()))
    }

    /// Whether every body that can move is asleep. Then a step does no work.
    pub fn is_at_rest(&self) -> bool {
        self.solver.is_at_rest()
    }

    pub(super) fn settings(&self) -> Settings {
        let Self { gravity, tick_rate, time_scale, substeps, units_per_metre, max_speed, .. } =
            *self;
        Settings { gravity, tick_rate, time_scale, substeps, units_per_metre, max_speed }
    }
}

impl fmt::Debug for Physics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Physics")
            .field("settings", &self.settings())
            .field("faults", &self.faults())
            .finish_non_exhaustive()
    }
}
