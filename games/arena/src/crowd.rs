//! Fighters push each other apart, and the lighter gives way more.

use retick::prelude::*;

use crate::loadout::Stats;
use crate::{Action, Activity, Body, MAX_FIGHTERS};

system! {
    pub(crate) Separate {
        query! {
            // Pushes are worked out before any is applied, so that no seat is favoured.
            fn separate(
                bodies: &mut LookupMut<Body>,
                stats: Lookup<Stats>,
                actions: Lookup<Action>,
            ) {
                let mut crowd = [None; MAX_FIGHTERS as usize];
                let members = bodies.iter().filter_map(|(entity, &body)| {
                    let passes_through = matches!(
                        actions.get(entity)?.activity,
                        Activity::Dashing { .. } | Activity::Held { .. }
                    );
                    let weight = stats.get(entity)?.weight;
                    (!passes_through).then_some(Member { entity, body, weight })
                });
                crowd.iter_mut().zip(members).for_each(|(slot, member)| *slot = Some(member));

                for member in crowd.iter().flatten() {
                    let others = crowd.iter().flatten().filter(|it| it.entity != member.entity);
                    let push: Vec2 = others.filter_map(|other| member.pushed_by(other)).sum();
                    if push != Vec2::ZERO
                        && let Some(body) = bodies.get_mut(member.entity)
                    {
                        body.position += push.at_height(Fixed::ZERO);
                    }
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Member {
    entity: Entity,
    body: Body,
    weight: Fixed,
}

impl Member {
    fn pushed_by(&self, other: &Self) -> Option<Vec2> {
        let apart = self.body.position - other.body.position;
        let width = self.body.radius + other.body.radius;
        let level = apart.y < other.body.height && -apart.y < self.body.height;
        if !level || !apart.xz().is_within(width) {
            return None;
        }
        // Two in the very same place back off. If they also face alike, only their seats could part
        // them, so they stay until one moves.
        let away = apart.xz().try_normalize();
        let away = away.or_else(|| (other.body.facing() - self.body.facing()).try_normalize())?;
        let share = other.weight / (self.weight + other.weight);
        Some(away * ((width - apart.xz().length()) * share))
    }
}
