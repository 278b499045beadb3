//! Peers in one process.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{Network, NetworkError, PeerId};
use crate::lock;

/// For each peer. Past it packets are lost, as in a socket's buffer.
const MAX_UNREAD_PACKETS: usize = 4096;

/// Joins peers in one process, for tests. Its clones are the same mesh.
#[derive(Clone, Default)]
pub struct Mesh(Arc<Mutex<Wires>>);

#[derive(Default)]
struct Wires {
    inboxes: Vec<VecDeque<(PeerId, Vec<u8>)>>,
    cuts: BTreeSet<(PeerId, PeerId)>,
}

impl Mesh {
    /// Adds a peer. They are numbered from 0, and all know one another by those numbers.
    pub fn join(&self) -> MemoryNetwork {
        let inboxes = &mut lock(&self.0).inboxes;
        inboxes.push(VecDeque::new());
        MemoryNetwork { mesh: self.clone(), id: PeerId(inboxes.len() as u64 - 1) }
    }

    /// Loses all that `from` sends to `to` from now on.
    pub fn cut(&self, from: PeerId, to: PeerId) {
        lock(&self.0).cuts.insert((from, to));
    }
}

/// One peer's end of a [`Mesh`]. The others are not told when it is dropped. Its clones are the
/// same end.
#[derive(Clone)]
pub struct MemoryNetwork {
    mesh: Mesh,
    id: PeerId,
}

impl Network for MemoryNetwork {
    fn poll(&mut self, _: Duration) -> Result<(), NetworkError> {
        Ok(())
    }

    fn peers(&self) -> Vec<PeerId> {
        let count = lock(&self.mesh.0).inboxes.len() as u64;
        (0..count).map(PeerId).filter(|peer| *peer != self.id).collect()
    }

    fn send(&mut self, to: PeerId, packet: &[u8]) {
        let wires = &mut *lock(&self.mesh.0);
        if !wires.cuts.contains(&(self.id, to))
            && let Some(inbox) = wires.inboxes.get_mut(to.0 as usize)
            && inbox.len() < MAX_UNREAD_PACKETS
        {
            inbox.push_back((self.id, packet.to_vec()));
        }
    }

    fn receive(&mut self) -> Option<(PeerId, Vec<u8>)> {
        lock(&self.mesh.0).inboxes[self.id.0 as usize].pop_front()
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesh").finish_non_exhaustive()
    }
}

impl fmt::Debug for MemoryNetwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryNetwork").field("id", &self.id).finish_non_exhaustive()
    }
}
