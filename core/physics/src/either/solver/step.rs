//! One tick of the solver.

use std::borrow::Cow;

use retick::prelude::*;

use super::super::{Fault, Vector, rapier};
use super::contacts::Crossings;
use super::reconcile::Draft;
use super::{Scene, Solver};
use crate::common::fault::{Problem, Quantity};

#[derive(State, Clone, Copy, Debug, PartialEq)]
pub(in super::super) struct Settings {
    pub(in super::super) gravity: Vector,
    pub(in super::super) tick_rate: u32,
    pub(in super::super) time_scale: f32,
    pub(in super::super) substeps: u8,
    pub(in super::super) units_per_metre: f32,
    pub(in super::super) max_speed: f32,
}

impl Settings {
    fn parameters(self) -> Result<rapier::IntegrationParameters, Problem> {
        Quantity::Gravity.check(self.gravity.to_array())?;
        Quantity::TickRate.check([self.tick_rate as f32])?;
        Quantity::TimeScale.check_unless_zero(self.time_scale)?;
        Quantity::Substeps.check([self.substeps.into()])?;
        Quantity::UnitsPerMetre.check([self.units_per_metre])?;
        Quantity::MaxSpeed.check([self.max_speed])?;
        Ok(rapier::IntegrationParameters {
            dt: self.time_scale / self.tick_rate as f32,
            num_solver_iterations: self.substeps.into(),
            length_unit: self.units_per_metre,
            normalized_max_linear_velocity: self.max_speed,
            ..Default::default()
        })
    }
}

/// What a tick made.
pub(in super::super) struct Next {
    pub(in super::super) solver: Solver,
    /// False if the settings were refused, and the components were not looked at.
    pub(in super::super) has_stepped: bool,
    /// Whose impulses were applied.
    pub(in super::super) struck: Vec<Entity>,
}

impl Solver {
    /// The solver a tick later, unless it would be the same.
    pub(in super::super) fn after(&self, scene: &Scene<'_>) -> Option<Next> {
        let (record, census) = (&self.record, scene.census());
        let is_quiet = self.is_at_rest()
            && record.events.is_empty()
            && record.census == census
            && record.settings == Some(scene.settings);
        if is_quiet && !scene.is_edited && record.faults.is_empty() {
            return None;
        }
        let parameters = match scene.settings.parameters() {
            Ok(parameters) => parameters,
            Err(problem) => return self.halted(problem),
        };
        let Draft { solver, faults, struck, .. } = Draft::reconcile(self, scene);
        if is_quiet && matches!(solver, Cow::Borrowed(_)) && faults == record.faults {
            return None;
        }
        let mut solver = solver.into_owned();
        solver.set_faults(faults);
        (solver.record.census, solver.record.settings) = (census, Some(scene.settings));
        solver.step(scene.settings.gravity, &parameters);
        Some(Next { solver, has_stepped: true, struck })
    }

    fn halted(&self, problem: Problem) -> Option<Next> {
        let faults = vec![Fault { entity: None, problem }];
        (self.record.faults != faults).then(|| {
            let mut solver = self.clone();
            solver.set_faults(faults);
            solver.record.events.clear();
            Next { solver, has_stepped: false, struck: Vec::new() }
        })
    }

    fn set_faults(&mut self, faults: Vec<Fault>) {
        if faults != self.record.faults {
            for fault in faults.iter().filter(|fault| !self.record.faults.contains(fault)) {
                tracing::warn!("physics refuses a value: {fault}");
            }
            self.record.faults = faults;
        }
    }

    fn step(&mut self, gravity: Vector, parameters: &rapier::IntegrationParameters) {
        let (sets, crossings) = (&mut self.sets, Crossings::default());
        rapier::PhysicsPipeline::new().step(
            gravity.raw(),
            parameters,
            &mut sets.islands,
            &mut sets.broad_phase,
            &mut sets.narrow_phase,
            &mut sets.bodies,
            &mut sets.colliders,
            &mut sets.joints,
            &mut rapier::MultibodyJointSet::new(),
            &mut rapier::SoftBodySet::new(),
            &mut rapier::CCDSolver::new(),
            &(),
            &crossings,
        );
        self.update_contacts(crossings);
    }
}
