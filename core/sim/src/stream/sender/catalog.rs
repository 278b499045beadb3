//! What the rules say of each entity. It is shared by all clients, and only what a tick touched is
//! looked at again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use retick_math::{Fixed, Vec2};
use rollback_ecs::{Entity, World};

use super::album::Album;
use super::grid::Grid;
use super::touches::{Touch, Touches};
use crate::Seat;
use crate::stream::onlooker::{Eye, seat_bit};
use crate::stream::{FIRST_PREDICTED_INDEX, Plan, Viewer};

/// Resizing the grids takes a pass over the world, so it is considered only this often.
const GRID_FIT_INTERVAL_TICKS: u64 = 64;

/// What the rules read from one entity.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub(super) entity: Entity,
    pub(super) owner: Option<Seat>,
    pub(super) priority: u16,
    leader: Option<Entity>,
    position: Option<Vec2>,
    is_conditional: bool,
}

/// What decides who sees an entity. Members of a group have their head's position.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Standing {
    pub(super) head: Entity,
    pub(super) position: Option<Vec2>,
    /// Whether it or its head has a condition.
    pub(super) is_conditional: bool,
    /// A bit for each seat that owns a member.
    pub(super) owners: u64,
    is_grouped: bool,
}

#[derive(Clone, Default)]
struct Slot {
    traits: Option<Traits>,
    standing: Option<Standing>,
    /// The last survey that gave it a standing, and the one that first found its entity.
    settled_in: u64,
    found_in: u64,
}

pub(super) struct Catalog {
    plan: Arc<Plan>,
    slots: Vec<Slot>,
    /// How many surveys there have been.
    surveys: u64,
    /// The first survey that may resize the grids again.
    next_fit: u64,
    pub(super) touches: Touches,
    /// Entities with a position, apart from those that have a condition too.
    pub(super) placed: Grid,
    pub(super) placed_conditional: Grid,
    pub(super) unplaced_conditional: BTreeSet<u32>,
    eyes: BTreeMap<(Seat, u32), Eye>,
    /// Pairs of a leader's index and a follower's, whether or not that leader lives.
    followers: BTreeSet<(u32, u32)>,
    /// The members of each group of two or more, by its head's index.
    groups: BTreeMap<u32, Vec<u32>>,
}

impl Catalog {
    pub(super) fn new(plan: Arc<Plan>, world: &mut World) -> Self {
        let mut catalog = Self {
            plan,
            slots: Vec::new(),
            surveys: 0,
            next_fit: 0,
            touches: Touches::default(),
            placed: Grid::default(),
            placed_conditional: Grid::default(),
            unplaced_conditional: BTreeSet::new(),
            eyes: BTreeMap::new(),
            followers: BTreeSet::new(),
            groups: BTreeMap::new(),
        };
        world.raw_drain_touched(&mut |_, _| {});
        catalog.survey(world, world.entities().map(Entity::index).collect());
        catalog
    }

    pub(super) fn follow(&mut self, world: &mut World, album: &mut Album) {
        let mut touched = Vec::new();
        world.raw_drain_touched(&mut |of, index| {
            album.note_write(of, index);
            touched.extend(index);
        });
        touched.sort_unstable();
        touched.dedup();
        self.survey(world, touched);
    }

    fn survey(&mut self, world: &World, mut touched: Vec<u32>) {
        touched.retain(|index| *index < FIRST_PREDICTED_INDEX);
        self.surveys += 1;
        self.touches.clear();
        let mut former_mates = Vec::new();
        for &index in &touched {
            self.read_traits(world, index);
            let head = self.standing(index).filter(|it| it.is_grouped).map(|it| it.head.index());
            former_mates
                .extend(head.and_then(|head| self.groups.remove(&head)).into_iter().flatten());
        }
        self.fit_grids();
        for index in touched.into_iter().chain(former_mates) {
            if self.slots[index as usize].settled_in != self.surveys {
                self.settle_group(index);
            }
        }
    }

    fn fit_grids(&mut self) {
        if self.surveys < self.next_fit || self.eyes.is_empty() {
            return;
        }
        self.next_fit = self.surveys + GRID_FIT_INTERVAL_TICKS;
        let mut sights: Vec<_> = self.eyes.values().map(|eye| eye.radius).collect();
        let (_, &mut median, _) = sights.select_nth_unstable((self.eyes.len() - 1) / 2);
        self.placed.fit(median);
        self.placed_conditional.fit(median);
        self.touches.fit(median);
    }

    fn read_traits(&mut self, world: &World, index: u32) {
        if self.slots.len() <= index as usize {
            self.slots.resize(index as usize + 1, Slot::default());
        }
        let (rules, slot) = (&self.plan.rules, &mut self.slots[index as usize]);
        let new = world.entity_at(index).map(|entity| Traits {
            entity,
            owner: rules.owner.of(world, entity),
            priority: rules.priority.of(world, entity).unwrap_or(1).max(1),
            leader: rules.leader.of(world, entity),
            position: rules.position.of(world, entity),
            is_conditional: self
                .plan
                .conditional
                .iter()
                .any(|of| world.raw_holds(*of, Some(index))),
        });
        let old = std::mem::replace(&mut slot.traits, new);
        if old.map(|old| old.entity) != new.map(|new| new.entity) {
            slot.found_in = self.surveys;
        }
        let link = |traits: Option<Traits>| Some((traits?.leader?.index(), index));
        if link(old) != link(new) {
            link(old).map(|link| self.followers.remove(&link));
            self.followers.extend(link(new));
        }
        if let Some(owner) = old.and_then(|old| old.owner) {
            self.eyes.remove(&(owner, index));
        }
        if let Some(Traits { entity, owner: Some(owner), position: Some(position), .. }) = new
            && let Some(radius) = rules.sight.of(world, entity).filter(|it| *it >= Fixed::ZERO)
        {
            self.eyes.insert((owner, index), Eye { entity, position, radius });
        }
    }

    fn living_leader(&self, index: u32) -> Option<u32> {
        let leader = self.traits(index)?.leader?;
        (self.traits(leader.index())?.entity == leader).then_some(leader.index())
    }

    fn settle_group(&mut self, index: u32) {
        if self.traits(index).is_none() {
            return self.settle(index, None);
        }
        let head = self.head_of(index);
        let (mut members, mut next) = (vec![head], 0);
        while let Some(&leader) = members.get(next) {
            let named = self.followers.range((leader, 0)..=(leader, u32::MAX)).map(|link| link.1);
            members.extend(named.filter(|&it| it != head && self.living_leader(it).is_some()));
            next += 1;
        }
        let owners = members.iter().filter_map(|member| self.traits(*member)?.owner);
        let owners = owners.fold(0, |mask, seat| mask | seat_bit(seat));
        let Traits { entity, position, is_conditional, .. } = *self.traits(head).expect("it lives");
        for &member in &members {
            let is_conditional =
                is_conditional || self.traits(member).is_some_and(|own| own.is_conditional);
            let is_grouped = members.len() > 1;
            let standing = Standing { head: entity, position, is_conditional, owners, is_grouped };
            self.settle(member, Some(standing));
        }
        if members.len() > 1 {
            members.iter().for_each(|member| _ = self.groups.remove(member));
            self.groups.insert(head, members);
        }
    }

    /// Who is reached by following leaders. Of a circle, it is the one with the lowest index.
    fn head_of(&self, mut index: u32) -> u32 {
        let mut passed = BTreeSet::new();
        while let Some(leader) = self.living_leader(index) {
            if !passed.insert(index) {
                let circle = std::iter::successors(Some(leader), |it| self.living_leader(*it));
                return circle.take_while(|it| *it != index).fold(index, u32::min);
            }
            index = leader;
        }
        index
    }

    fn settle(&mut self, index: u32, after: Option<Standing>) {
        let slot = &mut self.slots[index as usize];
        slot.settled_in = self.surveys;
        let before = std::mem::replace(&mut slot.standing, after);
        self.touches.add(Touch { index, before, after });
        let place =
            |standing: Option<Standing>| standing.map(|it| (it.position, it.is_conditional));
        if place(before) == place(after) {
            return;
        }
        match place(before) {
            Some((Some(point), false)) => self.placed.remove(index, point),
            Some((Some(point), true)) => self.placed_conditional.remove(index, point),
            Some((None, true)) => _ = self.unplaced_conditional.remove(&index),
            Some((None, false)) | None => {}
        }
        match place(after) {
            Some((Some(point), false)) => self.placed.insert(index, point),
            Some((Some(point), true)) => self.placed_conditional.insert(index, point),
            Some((None, true)) => _ = self.unplaced_conditional.insert(index),
            Some((None, false)) | None => {}
        }
    }

    /// No entity has an index from this one on.
    pub(super) fn end_index(&self) -> u32 {
        self.slots.len() as u32
    }

    pub(super) fn traits(&self, index: u32) -> Option<&Traits> {
        self.slots.get(index as usize)?.traits.as_ref()
    }

    pub(super) fn standing(&self, index: u32) -> Option<&Standing> {
        self.slots.get(index as usize)?.standing.as_ref()
    }

    pub(super) fn was_just_spawned(&self, index: u32) -> bool {
        self.slots[index as usize].found_in == self.surveys
    }

    /// The entity's group, if it is in one.
    pub(super) fn group(&self, index: u32) -> &[u32] {
        let head = self.standing(index).filter(|it| it.is_grouped).map(|it| it.head.index());
        head.map_or(&[], |head| &self.groups[&head])
    }

    /// In order of index.
    pub(super) fn eyes_of(&self, viewer: Viewer) -> Vec<Eye> {
        let seats = Seat::all(crate::MAX_SEATS).filter(|seat| viewer.owns(Some(*seat)));
        let eyes = seats.flat_map(|seat| self.eyes.range((seat, 0)..=(seat, u32::MAX)));
        let mut eyes: Vec<_> = eyes.map(|(_, eye)| *eye).collect();
        eyes.sort_unstable_by_key(|eye| eye.entity);
        eyes
    }
}
