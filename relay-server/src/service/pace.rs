//! How fast each address creates rooms. A room that is soon left still costs a set-up and a file.

use std::collections::BTreeMap;
use std::time::Duration;

use retick_protocol::CloseKind;

use super::census::{Scope, Source, scopes};
use super::parting::Parting;
use crate::RelayLimits;

#[derive(Default)]
pub(super) struct Pace {
    /// When each can create a whole burst again. It is forgotten then.
    rested: BTreeMap<Scope, Duration>,
}

impl Pace {
    /// Counts one room. The burst is as many as the address may have open.
    pub(super) fn spend(
        &mut self,
        now: Duration,
        creator: Source,
        limits: &RelayLimits,
    ) -> Result<(), Parting> {
        self.rested.retain(|_, rested| *rested > now);
        let interval = Duration::from_secs(60) / limits.new_rooms_per_minute;
        let burst = interval * u32::try_from(limits.rooms_per_address).unwrap_or(u32::MAX);
        let after = |scope: Scope| {
            (scope, *self.rested.get(&scope).unwrap_or(&now) + interval / scope.shares() as u32)
        };
        let spent: Vec<_> = scopes(creator).map(after).collect();
        if let Some(&(scope, rested)) = spent.iter().find(|(_, rested)| *rested > now + burst) {
            let seconds = (rested - now - burst).as_millis().div_ceil(1000);
            let detail = format!("{scope} has created many rooms; try again in {seconds} s");
            return Err(Parting::new(CloseKind::TooFast, detail).at("max_new_rooms_per_minute"));
        }
        self.rested.extend(spent);
        Ok(())
    }
}
