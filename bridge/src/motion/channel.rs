//! One interpolated component, of all entities.

use std::time::Duration;

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;
use retick::ecs as sim;

use super::Interpolation;
use super::cast::Cue;
use super::corrections::Correction;
use super::moment::{Moment, ticks_between};
use super::span::{History, Span};
use super::track::Track;
use crate::mirror::set_if_different;

/// A snapshot that is further than this from the last picture is another scene, not a correction.
const MAX_HEALED_GAP_TICKS: i64 = 32;

/// The simulation, and what one frame finds in it.
pub(super) struct Reading<'a> {
    pub(super) history: History<'a>,
    pub(super) reloaded: bool,
    pub(super) corrections: &'a mut Vec<Correction>,
}

pub(super) trait Channel: Send + Sync + 'static {
    /// Returns whether the entity moves within the tick that is drawn.
    fn read(&mut self, reading: &mut Reading<'_>, cue: &Cue) -> bool;
    fn write(&mut self, world: &mut World, elapsed: Duration, smoothing: bool);
    /// Ends all fading.
    fn settle(&mut self);
    fn forget(&mut self, entity: Entity);
    fn clear(&mut self);
}

pub(super) struct Tracks<S, B> {
    how: Interpolation<S, B>,
    tracks: EntityHashMap<Track<B>>,
    /// Those to write in this frame, of which the fading ones stay for the next.
    due: Vec<Entity>,
    is_due: EntityHashSet,
}

impl<S, B> Tracks<S, B> {
    pub(super) fn new(how: Interpolation<S, B>) -> Self {
        Self { how, tracks: default(), due: Vec::new(), is_due: default() }
    }

    fn schedule(&mut self, entity: Entity) {
        if self.is_due.insert(entity) {
            self.due.push(entity);
        }
    }
}

impl<S, B> Channel for Tracks<S, B>
where
    S: sim::Component,
    B: Component<Mutability = Mutable> + Clone + PartialEq,
{
    fn read(&mut self, reading: &mut Reading<'_>, cue: &Cue) -> bool {
        let Self { how, tracks, .. } = self;
        let track = match tracks.get_mut(&cue.entity) {
            None if !cue.may_differ => return false,
            Some(track) if !cue.may_differ && track.span.tick == cue.now.tick => {
                track.truth = track.span.at(how, cue.now.fraction);
                track
            }
            known => {
                let Some(span) = Span::read(how, reading.history, cue.id, cue.now.tick) else {
                    if tracks.remove(&cue.entity).is_some() {
                        self.schedule(cue.entity);
                    }
                    return false;
                };
                let truth = span.at(how, cue.now.fraction);
                let offset = known.zip(cue.before).and_then(|(track, before)| {
                    if cue.may_differ {
                        review(how, track, reading, cue, before, &span);
                    }
                    let is_continuous = span.stamp == track.span.stamp && !span.is_teleport();
                    track.offset.take().filter(|_| is_continuous)
                });
                tracks.entry(cue.entity).insert(Track { span, truth, offset }).into_mut()
            }
        };
        let is_moving = track.span.is_moving();
        self.schedule(cue.entity);
        is_moving
    }

    fn write(&mut self, world: &mut World, elapsed: Duration, smoothing: bool) {
        let Self { how, tracks, due, is_due } = self;
        due.retain(|&entity| {
            let is_fading = match (world.get_entity_mut(entity), tracks.get_mut(&entity)) {
                (Ok(mut mirrored), Some(track)) => {
                    track.offset.take_if(|_| !smoothing);
                    set_if_different(&mut mirrored, track.draw(how, elapsed));
                    track.offset.is_some()
                }
                (Ok(mut mirrored), None) if how.is_stepped => {
                    mirrored.remove::<B>();
                    false
                }
                _ => false,
            };
            if !is_fading {
                is_due.remove(&entity);
            }
            is_fading
        });
    }

    fn settle(&mut self) {
        for entity in &self.due {
            self.tracks.entry(*entity).and_modify(|track| track.offset = None);
        }
    }

    fn forget(&mut self, entity: Entity) {
        self.tracks.remove(&entity);
    }

    fn clear(&mut self) {
        (self.tracks, self.due, self.is_due) = default();
    }
}

/// Draws the last frame's moment again, from the past as it is now. A difference is a correction.
fn review<S: sim::Component, B: Component + Clone + PartialEq>(
    how: &Interpolation<S, B>,
    track: &mut Track<B>,
    reading: &mut Reading<'_>,
    cue: &Cue,
    before: Moment,
    newest: &Span<B>,
) {
    let oldest = reading.history.world.oldest_tick();
    let moment = match ticks_between(before.tick, oldest) {
        ..0 => before,
        _ if !reading.reloaded => return,
        0 => before,
        1..=MAX_HEALED_GAP_TICKS => Moment::end_of(oldest),
        _ => {
            track.offset = None;
            return;
        }
    };
    // If a correction put its spawn off, or took that tick away, the present stands in.
    let again = Span::read(how, reading.history, cue.id, moment.tick);
    let (span, fraction) =
        again.as_ref().map_or((newest, cue.now.fraction), |span| (span, moment.fraction));
    let right = span.at(how, fraction);
    if right == track.truth {
        return;
    }
    let crosses_teleport = span.stamp != track.span.stamp;
    let correction = track.correct(how, right, crosses_teleport);
    let is_news = again.is_some() || !crosses_teleport;
    let has_length = correction.distance > 0.0 && correction.distance.is_finite();
    if how.is_measured && cue.is_predicted && is_news && has_length {
        reading.corrections.push(correction);
    }
}
