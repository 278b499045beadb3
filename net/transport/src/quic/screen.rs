//! Which first packets may start a handshake.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use super::PortSettings;

/// With this many handshakes under way, a client must first prove that it receives at its address.
/// That costs it a round trip, and keeps forged addresses from using the relay's memory and CPU.
const RETRY_THRESHOLD_HANDSHAKES: usize = 32;
/// Without this, one address could keep the relay signing by finishing each handshake at once.
const MIN_HOLD: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Begin(Ticket),
    Retry,
    Refuse,
}

/// A handshake's place, to be given back with [`Screen::end`].
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Ticket {
    /// `None` if exempt.
    source: Option<IpAddr>,
    begun: Instant,
}

pub(super) struct Screen {
    settings: PortSettings,
    under_way: usize,
    by_source: HashMap<IpAddr, usize>,
    /// Handshakes that ended early and still count for their source, by when they stop counting.
    held: VecDeque<(Instant, IpAddr)>,
}

impl Screen {
    pub(super) fn new(settings: PortSettings) -> Self {
        Self { settings, under_way: 0, by_source: HashMap::new(), held: VecDeque::new() }
    }

    pub(super) fn under_way(&self) -> usize {
        self.under_way
    }

    pub(super) fn judge(&mut self, now: Instant, ip: IpAddr, is_proven: bool) -> Verdict {
        while let Some((_, source)) = self.held.pop_front_if(|(until, _)| *until <= now) {
            self.release(source);
        }
        let source = self.source_of(ip);
        let own = source.map(|source| self.by_source.get(&source).copied().unwrap_or(0));
        let PortSettings { handshakes, handshakes_per_address, .. } = self.settings;
        let is_past = |in_all, per_source| {
            self.under_way >= in_all || own.is_some_and(|own| own >= per_source)
        };
        // Unproven addresses get half of a limit at most, so forging one cannot shut its owner out.
        let unproven = RETRY_THRESHOLD_HANDSHAKES.min(handshakes / 2);
        if !is_proven && is_past(unproven, handshakes_per_address / 2) {
            return Verdict::Retry;
        }
        if is_past(handshakes, handshakes_per_address) {
            return Verdict::Refuse;
        }
        self.under_way += 1;
        if let Some(source) = source {
            *self.by_source.entry(source).or_default() += 1;
        }
        Verdict::Begin(Ticket { source, begun: now })
    }

    pub(super) fn end(&mut self, now: Instant, ticket: Ticket) {
        self.under_way -= 1;
        let until = ticket.begun + MIN_HOLD;
        match ticket.source {
            Some(source) if until > now => {
                let place = self.held.partition_point(|(other, _)| *other <= until);
                self.held.insert(place, (until, source));
            }
            Some(source) => self.release(source),
            None => {}
        }
    }

    fn release(&mut self, source: IpAddr) {
        let count = self.by_source.get_mut(&source).expect("a ticket was counted");
        *count -= 1;
        if *count == 0 {
            self.by_source.remove(&source);
        }
    }

    /// One subscriber has a whole /64.
    fn source_of(&self, ip: IpAddr) -> Option<IpAddr> {
        match ip.to_canonical() {
            ip if ip.is_loopback() && !self.settings.loopback_limited => None,
            IpAddr::V6(ip) => Some(Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into()),
            ip => Some(ip),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Knocks until turned away, and gives the tickets with the last verdict.
    fn fill(screen: &mut Screen, now: Instant, ip: &str, proven: bool) -> (Vec<Ticket>, Verdict) {
        let mut tickets = Vec::new();
        loop {
            match screen.judge(now, ip.parse().unwrap(), proven) {
                Verdict::Begin(ticket) => tickets.push(ticket),
                verdict => return (tickets, verdict),
            }
        }
    }

    #[test]
    fn each_source_gets_its_share_and_forged_packets_half_of_that() {
        let (mut screen, now) = (Screen::new(PortSettings::default()), Instant::now());
        for (ip, proven, admitted, verdict) in [
            ("192.0.2.1", false, 16, Verdict::Retry),
            ("::ffff:192.0.2.1", true, 16, Verdict::Refuse),
            ("192.0.2.2", false, 0, Verdict::Retry),
            ("2001:db8::1", true, 32, Verdict::Refuse),
            ("2001:db8::2", true, 0, Verdict::Refuse),
            ("2001:db8:0:1::1", true, 32, Verdict::Refuse),
            ("127.0.0.1", true, 512 - 96, Verdict::Refuse),
            ("192.0.2.3", true, 0, Verdict::Refuse),
        ] {
            let (tickets, last) = fill(&mut screen, now, ip, proven);
            assert_eq!((tickets.len(), last), (admitted, verdict), "{ip}");
        }
    }

    #[test]
    fn a_quick_handshake_counts_for_a_second_and_then_leaves_nothing_behind() {
        let (mut screen, start) = (Screen::new(PortSettings::default()), Instant::now());
        for ticket in fill(&mut screen, start, "192.0.2.1", true).0 {
            screen.end(start, ticket);
        }
        assert!(fill(&mut screen, start + MIN_HOLD / 2, "192.0.2.1", true).0.is_empty());
        let tickets = fill(&mut screen, start + MIN_HOLD, "192.0.2.1", true).0;
        assert_eq!(tickets.len(), 32);
        tickets.into_iter().for_each(|ticket| screen.end(start + 2 * MIN_HOLD, ticket));
        assert_eq!((screen.under_way, screen.by_source.len(), screen.held.len()), (0, 0, 0));
    }
}
