//! What contacts do: they make a noise, and break crates.

use retick::prelude::*;

use super::physics::{Body, Contact, ContactEvent, Joint, Physics, Pose};
use super::{HAS_DEPTH, parts};
use crate::{Event, Part, Progress};

const BUMP_IMPULSE: f32 = 0.5;
/// In the plane, the ball cannot push a crate aside.
const BREAK_IMPULSE: f32 = if HAS_DEPTH { 1.2 } else { 0.6 };

fn breaks_a_crate(contact: Contact, other: Option<&Part>) -> bool {
    match other {
        Some(Part::Ball) => contact.impulse >= BREAK_IMPULSE,
        Some(Part::Goal) => true,
        _ => false,
    }
}

system! {
    pub(super) Smash {
        query! {
            fn bump(physics: Res<Physics>, events: &mut Emit<Event>) {
                for event in physics.events() {
                    if let ContactEvent::Began(Contact { colliders, point, impulse, .. }) = *event
                        && impulse >= BUMP_IMPULSE
                    {
                        events.emit(Event::Bumped { parts: colliders, at: parts(point), impulse });
                    }
                }
            }
            fn smash(
                entity: Entity,
                pose: View<Pose>,
                kinds: Lookup<Part>,
                physics: Res<Physics>,
                progress: &mut ResMut<Progress>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) All=[Body] {
                let is_fatal = |contact: Contact| breaks_a_crate(contact, kinds.get(contact.colliders[1]));
                if kinds.get(entity) == Some(&Part::Crate) && physics.contacts_of(entity).any(is_fatal) {
                    commands.destroy(entity);
                    progress.broken += 1;
                    events.emit(Event::Broke { part: entity, at: parts(pose.position) });
                }
            }
        }
    }

    pub(super) Unstrap {
        query! {
            fn unstrap(entity: Entity, joint: View<Joint>, bodies: Lookup<Body>, commands: &mut Commands) {
                if !joint.bodies.iter().all(|body| bodies.contains(*body)) {
                    commands.destroy(entity);
                }
            }
        }
    }
}
