//! What one tick touched, arranged so that a client looks only at what may concern it.

use retick_math::Fixed;

use super::catalog::Standing;
use super::grid::{Area, Grid};
use crate::MAX_SEATS;
use crate::stream::Viewer;

/// An index that the tick touched, or whose group it touched.
pub(super) struct Touch {
    pub(super) index: u32,
    pub(super) before: Option<Standing>,
    pub(super) after: Option<Standing>,
}

impl Touch {
    /// The head of its group until this tick, if that is its head no longer.
    pub(super) fn former_head(&self) -> Option<u32> {
        let head = self.before?.head;
        self.after.is_none_or(|after| after.head != head).then_some(head.index())
    }
}

#[derive(Default)]
pub(super) struct Touches {
    all: Vec<Touch>,
    /// These hold places in `all`, by where and whose the entity was before and after the tick.
    placed: Grid,
    unplaced: Vec<u32>,
    by_seat: Vec<Vec<u32>>,
}

impl Touches {
    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.placed.clear();
        self.unplaced.clear();
        self.by_seat.resize(MAX_SEATS.into(), Vec::new());
        self.by_seat.iter_mut().for_each(Vec::clear);
    }

    pub(super) fn fit(&mut self, sight: Fixed) {
        self.placed.fit(sight);
    }

    pub(super) fn add(&mut self, touch: Touch) {
        let (place, standings) =
            (self.all.len() as u32, || touch.before.iter().chain(&touch.after));
        let mut last = None;
        for standing in standings() {
            match standing.position {
                None => self.unplaced.push(place),
                Some(point) if last.is_some_and(|last| self.placed.share_cell(last, point)) => {}
                Some(point) => self.placed.insert(place, point),
            }
            last = standing.position;
        }
        let owners = standings().fold(0, |mask, standing| mask | standing.owners);
        seats_in(owners).for_each(|seat| self.by_seat[seat].push(place));
        self.all.push(touch);
    }

    pub(super) fn all(&self) -> &[Touch] {
        &self.all
    }

    /// Hands over those that a viewer of these areas may see or have seen, some more than once.
    pub(super) fn visit(
        &self,
        viewer: Viewer,
        areas: impl IntoIterator<Item = Area>,
        mut each: impl FnMut(&Touch),
    ) {
        let mut each = |place: u32| each(&self.all[place as usize]);
        let own = seats_in(viewer.seats).flat_map(|seat| &self.by_seat[seat]);
        own.chain(&self.unplaced).for_each(|place| each(*place));
        areas.into_iter().for_each(|area| self.placed.visit(area, |place, _| each(place)));
    }
}

fn seats_in(mask: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
