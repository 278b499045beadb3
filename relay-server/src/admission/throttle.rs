//! Slows down those who guess passwords.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use retick_transport::PeerAddress;

/// How many wrong passwords an address can give at once.
pub(super) const FREE_GUESSES: u32 = 10;
/// In each such time, it gets one of them back.
pub(super) const GUESS_INTERVAL: Duration = Duration::from_secs(10);
/// Beyond this, the address that is nearest to being forgiven is forgotten.
pub(super) const MAX_THROTTLED_ADDRESSES: usize = 4096;

/// When each address has all of its guesses back.
#[derive(Default)]
pub(super) struct Throttle(BTreeMap<IpAddr, Duration>);

impl Throttle {
    /// Fails with the time until the next guess.
    pub(super) fn check(&mut self, now: Duration, from: PeerAddress) -> Result<(), Duration> {
        let Some(forgiven_at) = network(from).and_then(|network| self.0.get_mut(&network)) else {
            return Ok(());
        };
        // A clock that is set back must not lengthen the wait.
        *forgiven_at = (*forgiven_at).min(now + GUESS_INTERVAL * FREE_GUESSES);
        match forgiven_at.saturating_sub(now + GUESS_INTERVAL * (FREE_GUESSES - 1)) {
            Duration::ZERO => Ok(()),
            wait => Err(wait),
        }
    }

    pub(super) fn count_wrong_guess(&mut self, now: Duration, from: PeerAddress) {
        let Some(network) = network(from) else { return };
        if self.0.len() >= MAX_THROTTLED_ADDRESSES
            && !self.0.contains_key(&network)
            && let Some((&mildest, _)) = self.0.iter().min_by_key(|(_, forgiven_at)| **forgiven_at)
        {
            self.0.remove(&mildest);
        }
        let forgiven_at = self.0.entry(network).or_default();
        *forgiven_at = now.max(*forgiven_at) + GUESS_INTERVAL;
    }
}

/// The relay's own process has no address, and no limit.
fn network(address: PeerAddress) -> Option<IpAddr> {
    address.ip().map(crate::addresses::network)
}

#[cfg(test)]
mod tests {
    use std::net::{Ipv4Addr, SocketAddr};

    use super::*;

    #[test]
    fn a_crowd_of_addresses_neither_grows_the_table_nor_frees_a_guesser() {
        let address = |number| SocketAddr::from((Ipv4Addr::from_bits(number), 1)).into();
        let (mut throttle, now) = (Throttle::default(), Duration::from_secs(1000));
        (0..FREE_GUESSES).for_each(|_| throttle.count_wrong_guess(now, address(0)));
        for number in 1..MAX_THROTTLED_ADDRESSES as u32 + 50 {
            throttle.count_wrong_guess(now, address(number));
        }
        assert_eq!(throttle.0.len(), MAX_THROTTLED_ADDRESSES);
        assert_eq!(throttle.check(now, address(0)), Err(GUESS_INTERVAL));
        assert_eq!(throttle.check(Duration::ZERO, address(0)), Err(GUESS_INTERVAL));
    }
}
