//! Counting connections, in all and for each address.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use retick_transport::PeerAddress;

use super::lock;
use super::parting::Parting;
use crate::limits::SITE_SHARES;
use crate::{RelayLimits, addresses};

/// What the limits per address count by. `None` is exempt from them.
pub(super) type Source = Option<IpAddr>;

/// A set of clients that share a limit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Address(IpAddr),
    /// An IPv6 /48, since one household can have hundreds of /64 networks.
    Site(u64),
}

impl Scope {
    /// How many times an address's limit it has.
    pub(super) fn shares(self) -> usize {
        if matches!(self, Self::Site(_)) { SITE_SHARES } else { 1 }
    }

    pub(super) fn limit(self, per_address: usize) -> usize {
        per_address.saturating_mul(self.shares())
    }

    pub(super) fn holds(self, source: Source) -> bool {
        scopes(source).any(|scope| scope == self)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Site(_)) { "one /48 network" } else { "one address" })
    }
}

/// Narrowest first.
pub(super) fn scopes(source: Source) -> impl Iterator<Item = Scope> {
    let site = match source {
        Some(IpAddr::V6(ip)) => Some(Scope::Site((ip.to_bits() >> 80) as u64)),
        _ => None,
    };
    source.map(Scope::Address).into_iter().chain(site)
}

pub(super) struct Census {
    limits: RelayLimits,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    all: usize,
    by_scope: BTreeMap<Scope, usize>,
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
        if let Some(scope) = counts.full_scope(source, connections_per_address) {
            let limit = scope.limit(connections_per_address);
            let detail = format!("it takes {limit} connections from {scope}");
            return Err(Parting::full("max_connections_per_address", detail));
        }
        if counts.all >= connections {
            let detail = format!("all of its {connections} connections are in use");
            return Err(Parting::full("max_connections", detail));
        }
        counts.add(source);
        Ok(Slot { census: self.clone(), source })
    }

    pub(super) fn full_scope(&self, source: Source) -> Option<Scope> {
        lock(&self.counts).full_scope(source, self.limits.connections_per_address)
    }
}

impl Slot {
    /// Follows a connection to its new address. While that is at its limit, the old one goes on
    /// paying: nobody is thrown out of a match for moving, and nobody gains a connection by it.
    pub(super) fn follow(&mut self, address: PeerAddress) {
        let source = self.census.source(address);
        if source != self.source {
            let mut counts = lock(&self.census.counts);
            counts.remove(self.source);
            if counts.full_scope(source, self.census.limits.connections_per_address).is_none() {
                self.source = source;
            }
            counts.add(self.source);
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.census.counts).remove(self.source);
    }
}

impl Counts {
    fn full_scope(&self, source: Source, per_address: usize) -> Option<Scope> {
        let count = |scope| self.by_scope.get(&scope).copied().unwrap_or(0);
        scopes(source).find(|&scope| count(scope) >= scope.limit(per_address))
    }

    fn add(&mut self, source: Source) {
        self.all += 1;
        scopes(source).for_each(|scope| *self.by_scope.entry(scope).or_default() += 1);
    }

    fn remove(&mut self, source: Source) {
        self.all -= 1;
        for scope in scopes(source) {
            if let Some(others @ 1..) = self.by_scope.remove(&scope).map(|count| count - 1) {
                self.by_scope.insert(scope, others);
            }
        }
    }
}
