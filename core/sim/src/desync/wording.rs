//! How a report reads.

use std::fmt;

use super::{Cause, Finding, Report};
use crate::text::printable;

const MAX_PRINTED_FINDINGS: usize = 6;

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(entity) = self.entity {
            write!(f, "entity {entity}")?;
            if self.component == "ecs.Alive" && self.relay.is_some() != self.client.is_some() {
                return write!(
                    f,
                    " exists only on the {}",
                    if self.relay.is_some() { "relay" } else { "client" }
                );
            }
            f.write_str(", ")?;
        }
        let dot = if self.field.is_empty() || self.field.starts_with('[') { "" } else { "." };
        write!(f, "{}{dot}{}", printable(&self.component), printable(&self.field))?;
        if self.relay.is_none() && self.client.is_none() {
            return Ok(());
        }
        let [relay, client] = [&self.relay, &self.client]
            .map(|value| printable(value.as_deref().unwrap_or("absent")));
        write!(f, ": relay {relay}, client {client}")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (relay, client) = (&self.relay, &self.client);
        let builds = relay.build.as_ref().zip(client.build.as_ref());
        let differences =
            builds.map(|(relay, client)| relay.differences(client)).unwrap_or_default();
        if !differences.is_empty() {
            writeln!(f, "the relay's and the client's builds differ: {}", differences.join("; "))?;
        }
        let [relay_crc, client_crc] =
            [relay, client].map(|end| end.crc.map_or("unknown".into(), |crc| format!("{crc:08x}")));
        write!(f, "desync at tick {}: ", self.tick)?;
        if self.cause == Cause::Untracked && relay_crc == client_crc {
            write!(f, "both CRCs are {relay_crc}, but they miss a write")?;
        } else {
            write!(f, "relay CRC {relay_crc}, client CRC {client_crc}")?;
        }
        for finding in self.findings.iter().take(MAX_PRINTED_FINDINGS) {
            write!(f, "\n  {finding}")?;
        }
        if self.findings.len() > MAX_PRINTED_FINDINGS {
            write!(f, "\n  and at least {} more", self.findings.len() - MAX_PRINTED_FINDINGS)?;
        }
        write!(f, "\n  cause: {}", self.explanation())?;
        if !self.note.is_empty() {
            write!(f, "\n  incomplete: {}", printable(&self.note))?;
        }
        match builds {
            Some((both, _)) if differences.is_empty() => write!(f, "\n  both builds: {both}"),
            _ => [("relay", relay), ("client", client)].into_iter().try_for_each(|(name, end)| {
                match &end.build {
                    Some(build) => write!(f, "\n  {name}: {build}"),
                    None => Ok(()),
                }
            }),
        }
    }
}

impl Report {
    fn explanation(&self) -> String {
        let systems = printable(&self.systems.join(", "));
        match (self.cause, self.systems.len()) {
            (Cause::System, _) => format!(
                "from the same state, system {systems} always gives one result on the relay and another on the client"
            ),
            (Cause::Unsteady, _) => format!(
                "system {systems} gives another result when it is run again, so it depends on something outside the world"
            ),
            (Cause::NotRepeated, 0) => {
                "the fault did not repeat, and no system can write this value".to_owned()
            }
            (Cause::NotRepeated, _) => format!(
                "the fault did not repeat when the tick was run again; written by {systems}"
            ),
            (Cause::Untracked, 0) => {
                "a write bypassed change tracking, in or near this tick".to_owned()
            }
            (Cause::Untracked, _) => {
                format!("a write bypassed change tracking, in or near this tick; look at {systems}")
            }
            (Cause::Setup, _) => "the set-up of the new round differs".to_owned(),
            (Cause::Inputs, _) => "the two ran the tick with different inputs".to_owned(),
            (Cause::NoDifference, _) => "none found: the two states are equal".to_owned(),
            (Cause::Unfinished, _) => "unknown".to_owned(),
        }
    }
}
