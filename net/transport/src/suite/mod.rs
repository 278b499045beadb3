//! The tests that every back end must pass.
//!
//! Write a function that starts your back end with the given limits, and hand it to
//! [`link_suite!`](crate::link_suite). The checks expect a path that loses nothing, such as loopback.
//! The functions that they wait with are here too, for your own tests.

mod checks;
mod waiting;

pub use self::waiting::{PATIENCE, accept, end_of, next, next_message, pattern};
use crate::{Connector, Fingerprint, Limits, Link, Listener};

/// A back end under test: a listener, and a connector that reaches it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Relay {
    /// Has the limits that the check asked for.
    pub listener: Box<dyn Listener>,
    /// Has [`Limits::client`].
    pub connector: Box<dyn Connector>,
    /// What both ends of each link must report.
    pub fingerprint: Fingerprint,
}

impl Relay {
    /// Puts the three together.
    pub fn new(
        listener: impl Listener + 'static,
        connector: impl Connector + 'static,
        fingerprint: Fingerprint,
    ) -> Self {
        Self { listener: Box::new(listener), connector: Box::new(connector), fingerprint }
    }

    /// Connects, and gives the client's end and the relay's.
    ///
    /// # Panics
    ///
    /// If no link is made.
    pub fn link(&mut self) -> (Box<dyn Link>, Box<dyn Link>) {
        (self.connector.connect().wait().unwrap(), accept(&mut *self.listener))
    }
}

/// Makes a module `$name` with a `#[test]` for each check of the [suite](crate::suite).
///
/// `$back_end` is a function from [`Limits`] to a [`Relay`].
///
/// ```
/// use retick_transport::suite::Relay;
/// use retick_transport::{Fingerprint, Limits, link_suite, memory};
///
/// fn start(limits: Limits) -> Relay {
///     let fingerprint = Fingerprint::from([7; 32]);
///     let (listener, connector) = memory::listen(fingerprint, limits);
///     Relay::new(listener, connector, fingerprint)
/// }
///
/// link_suite!(in_memory, start);
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! link_suite {
    ($name:ident, $back_end:expr $(,)?) => {
        $crate::__with_checks!($crate::link_suite, @tests $name, $back_end;);
    };
    (@tests $name:ident, $back_end:expr; $($check:ident)*) => {
        mod $name {
            #[allow(unused_imports)]
            use super::*;
            $(#[test]
            fn $check() {
                $crate::suite::run(stringify!($check), $back_end);
            })*
        }
    };
}

/// The one list of the checks.
#[doc(hidden)]
#[macro_export]
macro_rules! __with_checks {
    ($then:path, $($arguments:tt)*) => {
        $then! {
            $($arguments)*
            messages_arrive_whole_and_in_order_both_ways
            datagrams_of_every_allowed_size_arrive_both_ways
            sending_too_much_at_once_is_an_error_and_the_link_goes_on
            a_message_over_the_receivers_limit_closes_that_link_only
            a_close_arrives_after_earlier_messages_even_if_the_link_is_dropped
            messages_that_were_unread_at_a_close_can_still_be_read
            a_long_close_text_is_cut_between_characters
            dropping_a_link_tells_the_other_end
            a_peer_that_does_not_read_is_closed_at_the_backlog_limit
            a_new_waker_is_woken_for_what_already_waits
            silenced_datagrams_wake_nobody_and_keep_their_arrival_time
            both_ends_know_the_relays_key
            closing_a_listener_closes_its_links_whoever_holds_them
            a_dropped_listener_refuses_new_clients_and_leaves_its_links_open
            a_close_discards_what_is_unread
            both_ends_name_the_same_transport
        }
    };
}

macro_rules! by_name {
    ($($check:ident)*) => {
        /// The names of the checks, for a harness other than Rust's own.
        pub const CHECKS: &[&str] = &[$(stringify!($check)),*];

        /// Runs one of the [`CHECKS`].
        ///
        /// # Panics
        ///
        /// If the back end fails it, or there is no such check.
        pub fn run(check: &str, back_end: impl Fn(Limits) -> Relay) {
            match check {
                $(stringify!($check) => checks::$check(&back_end),)*
                _ => panic!("there is no check named {check}"),
            }
        }
    };
}

__with_checks!(by_name,);
