//! Counting connections, in all and for each address.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use retick_transport::PeerAddress;

use super::lock;
use super::parting::Parting;
use crate::{RelayLimits, addresses};

/// What the limits per address count by. `None` is exempt from them.
pub(super) type Source = Option<IpAddr>;

pub(super) struct Census {
    limits: RelayLimits,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    all: usize,
    by_source: BTreeMap<IpAddr, usize>,
}

/// One connection's place within the limits. Dropping it frees the place.
pub(super) struct Slot {
    census: Arc<Census>,
    source: Source,
}

impl Census {
    pub(super) fn new(limits: RelayLimits) -> Self {
        Self { limits, counts: Mutex::default() }
    }

    pub(super) fn source(&self, address: PeerAddress) -> Source {
        let is_exempt = |ip: &IpAddr| self.limits.exempt_loopback && ip.is_loopback();
        address.ip().map(|ip| ip.to_canonical()).filter(|ip| !is_exempt(ip)).map(addresses::network)
    }

    pub(super) fn enter(self: &Arc<Self>, source: Source) -> Result<Slot, Parting> {
        let RelayLimits { connections, connections_per_address, .. } = self.limits;
        let mut counts = lock(&self.counts);
        if counts.of(source) >= connections_per_address {
            let detail = format!("it takes {connections_per_address} connections from one address");
            return Err(Parting::full("max_connections_per_address", detail));
        }
        if counts.all >= connections {
            let detail = format!("all of its {connections} connections are in use");
            return Err(Parting::full("max_connections", detail));
        }
        counts.add(source);
        Ok(Slot { census: self.clone(), source })
    }

    pub(super) fn is_full_for(&self, source: Source) -> bool {
        lock(&self.counts).of(source) >= self.limits.connections_per_address
    }
}

impl Slot {
    /// Follows a connection to its new address. While that is at its limit, the old one goes on
    /// paying: nobody is thrown out of a match for moving, and nobody gains a connection by it.
    pub(super) fn follow(&mut self, address: PeerAddress) {
        let source = self.census.source(address);
        if source != self.source {
            let mut counts = lock(&self.census.counts);
            if counts.of(source) < self.census.limits.connections_per_address {
                counts.remove(std::mem::replace(&mut self.source, source));
                counts.add(source);
            }
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.census.counts).remove(self.source);
    }
}

impl Counts {
    fn of(&self, source: Source) -> usize {
        source.and_then(|ip| self.by_source.get(&ip).copied()).unwrap_or(0)
    }

    fn add(&mut self, source: Source) {
        self.all += 1;
        source.into_iter().for_each(|ip| *self.by_source.entry(ip).or_default() += 1);
    }

    fn remove(&mut self, source: Source) {
        self.all -= 1;
        if let Some(ip) = source
            && let Some(others @ 1..) = self.by_source.remove(&ip).map(|count| count - 1)
        {
            self.by_source.insert(ip, others);
        }
    }
}
