//! Which first packets may start a handshake.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use super::PortSettings;

/// With this many handshakes under way, a client must first prove that it receives at its address.
/// That costs it a round trip, and keeps forged addresses from using the relay's memory and CPU.
const RETRY_THRESHOLD_HANDSHAKES: usize = 32;
/// Without this, one address could keep the relay signing by finishing each handshake at once.
const MIN_HOLD: Duration = Duration::from_secs(1);

/// One customer of a provider can have a whole /48, so its /64 networks share this many limits.
const SOURCES_PER_SITE: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// The handshake that is `displaced` has lost its place, and must be broken off.
    Begin {
        ticket: Ticket,
        displaced: Option<Ticket>,
    },
    Retry,
    Refuse,
}

/// A handshake's place, to be given back with [`Screen::end`]. Older ones are lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ticket(u64);

/// An IPv4 address is both a source and a site.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Share {
    Source(IpAddr),
    Site(IpAddr),
}

pub(crate) struct Screen {
    settings: PortSettings,
    next_ticket: u64,
    under_way: HashMap<Ticket, (IpAddr, Instant)>,
    by_site: HashMap<IpAddr, BTreeSet<Ticket>>,
    /// Handshakes under way or held.
    counts: HashMap<Share, usize>,
    /// Handshakes that have ended and still count for their address, by when they stop counting.
    held: VecDeque<(Instant, IpAddr)>,
}

impl Screen {
    pub(crate) fn new(settings: PortSettings) -> Self {
        let (under_way, by_site, counts, held) = Default::default();
        Self { settings, next_ticket: 0, under_way, by_site, counts, held }
    }

    pub(crate) fn under_way(&self) -> usize {
        self.under_way.len()
    }

    pub(crate) fn judge(&mut self, now: Instant, ip: IpAddr, is_proven: bool) -> Verdict {
        while let Some((_, ip)) = self.held.pop_front_if(|(until, _)| *until <= now) {
            self.release(ip);
        }
        let ip = ip.to_canonical();
        // Unproven addresses get half of a limit at most, so forging one cannot shut its owner out.
        let unproven = RETRY_THRESHOLD_HANDSHAKES.min(self.settings.handshakes / 2);
        let per_address = self.settings.handshakes_per_address;
        if !is_proven && (self.under_way() >= unproven || self.has_used(ip, per_address / 2)) {
            return Verdict::Retry;
        }
        if self.has_used(ip, per_address) {
            return Verdict::Refuse;
        }
        let mut displaced = None;
        if self.under_way() >= self.settings.handshakes {
            displaced = self.oldest_of_a_heavier_site(ip);
            let Some(displaced) = displaced else { return Verdict::Refuse };
            self.end(displaced);
        }
        let ticket = Ticket(self.next_ticket);
        self.next_ticket += 1;
        self.under_way.insert(ticket, (ip, now));
        self.by_site.entry(site(ip)).or_default().insert(ticket);
        shares(ip).into_iter().for_each(|share| *self.counts.entry(share).or_default() += 1);
        Verdict::Begin { ticket, displaced }
    }

    /// Does nothing for a handshake that was displaced.
    pub(crate) fn end(&mut self, ticket: Ticket) {
        let Some((ip, begun)) = self.under_way.remove(&ticket) else { return };
        let tickets = self.by_site.get_mut(&site(ip)).expect("a ticket was counted");
        tickets.remove(&ticket);
        if tickets.is_empty() {
            self.by_site.remove(&site(ip));
        }
        let until = begun + MIN_HOLD;
        let place = self.held.partition_point(|(other, _)| *other <= until);
        self.held.insert(place, (until, ip));
    }

    fn has_used(&self, ip: IpAddr, per_source: usize) -> bool {
        let [source, site] = shares(ip).map(|share| self.counts.get(&share).copied().unwrap_or(0));
        let is_exempt = ip.is_loopback() && !self.settings.loopback_limited;
        !is_exempt && (source >= per_source || site >= per_source.saturating_mul(SOURCES_PER_SITE))
    }

    /// So a few addresses cannot keep everyone out. Equals never displace each other, or in a rush
    /// none would finish.
    fn oldest_of_a_heavier_site(&self, ip: IpAddr) -> Option<Ticket> {
        let own = self.by_site.get(&site(ip)).map_or(0, BTreeSet::len);
        let heaviest = self.by_site.values().max_by_key(|tickets| tickets.len())?;
        heaviest.first().copied().filter(|_| heaviest.len() > own + 1)
    }

    fn release(&mut self, ip: IpAddr) {
        for share in shares(ip) {
            let count = self.counts.get_mut(&share).expect("a ticket was counted");
            *count -= 1;
            if *count == 0 {
                self.counts.remove(&share);
            }
        }
    }
}

fn shares(ip: IpAddr) -> [Share; 2] {
    [Share::Source(network(ip, 64)), Share::Site(site(ip))]
}

fn site(ip: IpAddr) -> IpAddr {
    network(ip, 48)
}

fn network(ip: IpAddr, v6_prefix_bits: u32) -> IpAddr {
    match ip {
        IpAddr::V4(_) => ip,
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() & !(u128::MAX >> v6_prefix_bits)).into(),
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
                Verdict::Begin { ticket, .. } => tickets.push(ticket),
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
            ("2001:db8:0:2::1", true, 32, Verdict::Refuse),
            ("2001:db8:0:3::1", true, 32, Verdict::Refuse),
            ("2001:db8:0:4::1", true, 0, Verdict::Refuse),
            ("127.0.0.1", true, 512 - 160, Verdict::Refuse),
        ] {
            let (tickets, last) = fill(&mut screen, now, ip, proven);
            assert_eq!((tickets.len(), last), (admitted, verdict), "{ip}");
        }
    }

    #[test]
    fn a_quick_handshake_counts_for_a_second_and_then_leaves_nothing_behind() {
        let (mut screen, start) = (Screen::new(PortSettings::default()), Instant::now());
        for ticket in fill(&mut screen, start, "192.0.2.1", true).0 {
            screen.end(ticket);
        }
        assert!(fill(&mut screen, start + MIN_HOLD / 2, "192.0.2.1", true).0.is_empty());
        let tickets = fill(&mut screen, start + MIN_HOLD, "192.0.2.1", true).0;
        assert_eq!(tickets.len(), 32);
        tickets.into_iter().for_each(|ticket| screen.end(ticket));
        screen.judge(start + 2 * MIN_HOLD, "192.0.2.2".parse().unwrap(), true);
        assert_eq!((screen.by_site.len(), screen.counts.len(), screen.held.len()), (1, 2, 0));
    }

    #[test]
    fn at_a_full_port_a_newcomer_displaces_the_oldest_of_the_heaviest_until_they_are_even() {
        let settings = PortSettings::default().with_handshakes(8);
        let (mut screen, now) = (Screen::new(settings), Instant::now());
        let oldest = fill(&mut screen, now, "192.0.2.1", true).0[0];
        let verdict = screen.judge(now, "192.0.2.2".parse().unwrap(), true);
        assert_eq!(verdict, Verdict::Begin { ticket: Ticket(8), displaced: Some(oldest) });
        screen.end(oldest);
        assert_eq!(fill(&mut screen, now, "192.0.2.2", true).0.len(), 3);
        assert!(fill(&mut screen, now, "192.0.2.1", true).0.is_empty());
        assert_eq!(screen.under_way(), 8);
    }
}
