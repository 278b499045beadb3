//! The sequential order, which defines the result of a tick.
//!
//! Each label is two nodes of a graph, its start and its end, and a group's members lie between
//! them. So a rule still holds through a group that is empty, or a system that was never added.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::label::{LabelInfo, Relation};

/// Why the systems cannot be put in order.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScheduleError {
    /// Each of these systems and groups must come before the next, and the last before the first.
    #[error("the order of the systems has a cycle: {} -> {}", .0.join(" -> "), .0.first().unwrap_or(&""))]
    Cycle(Vec<&'static str>),
}

/// A system's turn.
pub(super) struct Turn {
    /// Its position among the systems as they were added.
    pub(super) system: usize,
    /// The systems that the rules put directly before it.
    pub(super) follows: BTreeSet<usize>,
}

const fn start(label: usize) -> usize {
    2 * label
}

const fn end(label: usize) -> usize {
    2 * label + 1
}

/// Ties go to the system that was added first.
pub(super) fn sort(systems: &[LabelInfo]) -> Result<Vec<Turn>, ScheduleError> {
    let (labels, edges) = graph(systems);
    let system_at = |node: usize| {
        Some(node / 2).filter(|label| node == start(*label) && *label < systems.len())
    };
    let mut waiting = vec![0_usize; 2 * labels.len()];
    edges.iter().for_each(|(_, to)| waiting[*to] += 1);
    // `None` sorts first, so no system waits behind a node that runs nothing.
    let entry = |node: usize| Reverse((system_at(node), node));
    let mut ready: BinaryHeap<_> =
        (0..waiting.len()).filter(|node| waiting[*node] == 0).map(entry).collect();
    let (mut follows, mut turns) = (vec![BTreeSet::new(); waiting.len()], Vec::new());
    while let Some(Reverse((system, node))) = ready.pop() {
        let mut passed_on = std::mem::take(&mut follows[node]);
        if let Some(system) = system {
            turns
                .push(Turn { system, follows: std::mem::replace(&mut passed_on, [system].into()) });
        }
        for (_, next) in edges.range((node, 0)..(node + 1, 0)) {
            follows[*next].extend(&passed_on);
            waiting[*next] -= 1;
            if waiting[*next] == 0 {
                ready.push(entry(*next));
            }
        }
    }
    match waiting.iter().position(|count| *count > 0) {
        Some(stuck) => Err(ScheduleError::Cycle(cycle(stuck, &waiting, &edges, &labels))),
        None => Ok(turns),
    }
}

/// The systems, then every other label that their rules reach; and the edges between their nodes.
fn graph(systems: &[LabelInfo]) -> (Vec<LabelInfo>, BTreeSet<(usize, usize)>) {
    let (mut labels, mut edges, mut this) = (systems.to_vec(), BTreeSet::new(), 0);
    while let Some(label) = labels.get(this).copied() {
        edges.insert((start(this), end(this)));
        for (relation, other) in (label.order)().rules {
            let other = labels.iter().position(|known| known.id == other.id).unwrap_or_else(|| {
                labels.push(other);
                labels.len() - 1
            });
            match relation {
                Relation::Parent => {
                    edges.extend([(start(other), start(this)), (end(this), end(other))])
                }
                Relation::After => edges.extend([(end(other), start(this))]),
                Relation::Before => edges.extend([(end(this), start(other))]),
            }
        }
        this += 1;
    }
    (labels, edges)
}

/// A node that is stuck waits for another that is, so walking backwards comes round to a cycle.
fn cycle(
    mut node: usize,
    waiting: &[usize],
    edges: &BTreeSet<(usize, usize)>,
    labels: &[LabelInfo],
) -> Vec<&'static str> {
    let mut path = Vec::new();
    while !path.contains(&node) {
        path.push(node);
        let edge = edges.iter().find(|(from, to)| *to == node && waiting[*from] > 0);
        node = edge.expect("a stuck node waits for another").0;
    }
    let round = path.iter().skip_while(|visited| **visited != node);
    let mut members: Vec<usize> = round.map(|node| node / 2).collect();
    members.reverse();
    members.dedup();
    if members.len() > 1 && members.first() == members.last() {
        members.pop();
    }
    let first_added = (0..members.len()).min_by_key(|at| members[*at]).unwrap_or(0);
    members.rotate_left(first_added);
    members.into_iter().map(|label| labels[label].name).collect()
}
