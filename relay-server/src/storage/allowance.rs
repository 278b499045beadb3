//! How many reports each address may have saved, so that one client cannot fill the folder at once.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use retick_transport::PeerAddress;

use crate::addresses::network;
use crate::limits::{MAX_REPORT_SOURCES, MAX_SOURCE_REPORTS, REPORT_ALLOWANCE_WINDOW};

#[derive(Default)]
pub(super) struct Allowance {
    /// Clients in this process share `None`.
    windows: BTreeMap<Option<IpAddr>, Window>,
}

struct Window {
    ends: Duration,
    reports: u32,
}

impl Allowance {
    /// Counts one report, or says why it is not to be saved.
    pub(super) fn spend(&mut self, now: Duration, from: PeerAddress) -> Result<(), &'static str> {
        self.windows.retain(|_, window| now < window.ends);
        let source = from.ip().map(network);
        // Forgetting an open window would hand its address a new allowance.
        if self.windows.len() >= MAX_REPORT_SOURCES && !self.windows.contains_key(&source) {
            return Err("too many addresses have had reports in this hour");
        }
        let fresh = Window { ends: now + REPORT_ALLOWANCE_WINDOW, reports: 0 };
        let window = self.windows.entry(source).or_insert(fresh);
        if window.reports >= MAX_SOURCE_REPORTS {
            return Err("its address has had all of its reports for this hour");
        }
        window.reports += 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saves(allowance: &mut Allowance, now: Duration, address: &str) -> bool {
        allowance.spend(now, PeerAddress::Socket(address.parse().unwrap())).is_ok()
    }

    #[test]
    fn a_host_has_one_allowance_an_hour_whatever_its_port_or_ipv6_suffix() {
        for [first, same, other] in [
            ["192.0.2.1:1", "192.0.2.1:2", "192.0.2.2:1"],
            ["[2001:db8::1]:1", "[2001:db8::2]:1", "[2001:db8:0:1::1]:1"],
        ] {
            let (allowance, almost) = (&mut Allowance::default(), Duration::from_secs(3599));
            assert!((0..MAX_SOURCE_REPORTS).all(|_| saves(allowance, Duration::ZERO, first)));
            assert!(!saves(allowance, almost, same) && saves(allowance, almost, other));
            assert!(saves(allowance, REPORT_ALLOWANCE_WINDOW, same));
        }
    }

    #[test]
    fn a_full_table_takes_no_new_address_until_a_window_ends() {
        let (allowance, now) = (&mut Allowance::default(), Duration::ZERO);
        let address = |number: usize| format!("[2001:db8:{number:x}::1]:1");
        assert!((0..MAX_REPORT_SOURCES).all(|number| saves(allowance, now, &address(number))));
        assert!(!saves(allowance, now, "192.0.2.1:1") && saves(allowance, now, &address(0)));
        assert!(saves(allowance, REPORT_ALLOWANCE_WINDOW, "192.0.2.1:1"));
    }
}
