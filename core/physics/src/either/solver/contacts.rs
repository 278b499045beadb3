//! Events come from comparing what touches with what touched. So they name entities that are gone,
//! and a collider that is rebuilt in place does not end and begin its contacts.

use std::sync::{Mutex, PoisonError};

use retick::prelude::*;

use super::super::{Contact, ContactEvent, Vector, rapier};
use super::{Sets, Solver, entity_of};

/// The sensor overlaps that began during a step. A fast body may have left again by its end.
#[derive(Default)]
pub(super) struct Crossings(Mutex<Vec<[rapier::ColliderHandle; 2]>>);

impl rapier::EventHandler for Crossings {
    fn handle_collision_event(
        &self,
        _: &rapier::RigidBodySet,
        _: &rapier::ColliderSet,
        event: rapier::CollisionEvent,
        _: Option<&rapier::ContactPair>,
    ) {
        if event.started() && event.sensor() {
            let mut pairs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            pairs.push([event.collider1(), event.collider2()]);
        }
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &rapier::RigidBodySet,
        _: &rapier::ColliderSet,
        _: &rapier::ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &rapier::SoftBodySet, _: &rapier::SoftBodyTearEvent) {}
}

impl Solver {
    pub(super) fn update_contacts(&mut self, crossings: Crossings) {
        let sets = &self.sets;
        let overlaps = sets.narrow_phase.intersection_pairs().filter(|(.., overlaps)| *overlaps);
        let overlaps = overlaps.filter_map(|(first, second, _)| sets.overlap([first, second]));
        let touches = sets.narrow_phase.contact_pairs().filter_map(|pair| sets.touch(pair));
        let now = in_order(touches.chain(overlaps));
        let crossings = crossings.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let crossed = in_order(crossings.into_iter().filter_map(|pair| sets.overlap(pair)));

        let before = &self.record.contacts;
        let mut events: Vec<_> = missing(before, &now).map(ContactEvent::Ended).collect();
        events.extend(missing(&now, before).map(ContactEvent::Began));
        let passed: Vec<_> = missing(&crossed, before).collect();
        for contact in missing(&passed, &now) {
            events.extend([ContactEvent::Began(contact), ContactEvent::Ended(contact)]);
        }
        events.sort_by_key(|event| event.contact().colliders);
        (self.record.contacts, self.record.events) = (now, events);
    }
}

impl Sets {
    fn overlap(&self, pair: [rapier::ColliderHandle; 2]) -> Option<Contact> {
        let [first, second] =
            pair.map(|handle| Some(entity_of(self.colliders.get(handle)?.user_data)));
        let (point, normal) = (Vector::ZERO, Vector::ZERO);
        let (first, second) = (first?, second?);
        let colliders = [first.min(second), first.max(second)];
        Some(Contact { colliders, sensor: true, point, normal, impulse: 0.0 })
    }

    fn touch(&self, pair: &rapier::ContactPair) -> Option<Contact> {
        let mut manifolds = pair.solver_manifolds().iter().map(|manifold| &manifold.data);
        let manifold = manifolds.find(|manifold| !manifold.solver_contacts.is_empty())?;
        let points = manifold.solver_contacts.iter();
        let sum = points.fold(rapier::Vector::ZERO, |sum, contact| {
            sum + manifold.solver_contact_world_points(contact, &self.bodies).0
        });
        let [first, second] =
            [pair.collider1, pair.collider2].map(|handle| self.colliders.get(handle));
        let colliders = [first?, second?].map(|raw| entity_of(raw.user_data));
        let contact = Contact {
            colliders,
            sensor: false,
            point: Vector::from_raw(sum) / manifold.solver_contacts.len() as f32,
            normal: Vector::from_raw(manifold.normal),
            impulse: pair.total_impulse_magnitude(),
        };
        contact.seen_from(colliders[0].min(colliders[1]))
    }
}

fn identity(contact: &Contact) -> ([Entity; 2], bool) {
    (contact.colliders, contact.sensor)
}

fn in_order(contacts: impl Iterator<Item = Contact>) -> Vec<Contact> {
    let mut contacts: Vec<Contact> = contacts.collect();
    contacts.sort_by_key(identity);
    contacts.dedup_by_key(|contact| identity(contact));
    contacts
}

/// Those of `all` that are not in `others`. Both are in order.
fn missing(all: &[Contact], others: &[Contact]) -> impl Iterator<Item = Contact> {
    let mut others = others.iter().map(identity).peekable();
    all.iter().copied().filter(move |contact| {
        while others.next_if(|other| *other < identity(contact)).is_some() {}
        others.peek() != Some(&identity(contact))
    })
}
