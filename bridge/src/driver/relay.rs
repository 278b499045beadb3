use std::time::Duration;

use retick::Game;
use retick::ecs::Touched;
use retick_connection::{Connection, ConnectionThread, Error, SavedReport};
#[cfg(feature = "host")]
use retick_relay::Relay;

use crate::{Driver, Frame};

/// Plays or watches through a relay. The connection has its own thread and clock, so a slow frame
/// or a hidden window makes no input late.
///
/// Dropping it leaves the match, and blocks until the relay has heard, for 3 seconds at most.
pub struct RelayDriver<G: Game> {
    connection: ConnectionThread<G>,
    touched: Touched,
    reports_given: usize,
    /// Dropped after the connection, which says goodbye to it.
    #[cfg(feature = "host")]
    relay: Option<Relay>,
}

impl<G: Game> RelayDriver<G> {
    /// Starts `connection`, which must not have been polled.
    pub fn new(connection: Connection<G>) -> Result<Self, Error> {
        Ok(Self {
            connection: connection.spawn()?,
            touched: Touched::default(),
            reports_given: 0,
            #[cfg(feature = "host")]
            relay: None,
        })
    }

    /// For a player who hosts: starts a `connection` that was made with [`Relay::connector`], and
    /// keeps `relay` running for as long as this driver lives.
    #[cfg(feature = "host")]
    pub fn hosting(relay: Relay, connection: Connection<G>) -> Result<Self, Error> {
        Ok(Self { relay: Some(relay), ..Self::new(connection)? })
    }

    /// For its status, figures and events, and to leave. The bridge needs the touched set, so do
    /// not drain that.
    pub fn connection(&self) -> &ConnectionThread<G> {
        &self.connection
    }

    /// The embedded relay, if this player hosts.
    #[cfg(feature = "host")]
    pub fn relay(&self) -> Option<&Relay> {
        self.relay.as_ref()
    }
}

impl<G: Game> Driver<G> for RelayDriver<G> {
    fn submit(&mut self, input: G::Input) {
        self.connection.submit(input);
    }

    fn frame(&mut self, _: Duration, show: &mut dyn FnMut(Frame<'_, G>)) {
        self.touched.clear();
        let mut connection = self.connection.lock();
        connection.drain_touched(&mut self.touched);
        if let Some((simulation, confirmed)) =
            connection.simulation().zip(connection.confirmed_tick())
        {
            let frame = Frame::new(simulation, &self.touched).confirmed(confirmed);
            show(frame.overstep(connection.tick_fraction()).seat(connection.seat()));
        }
    }

    fn poll_report(&mut self) -> Option<SavedReport> {
        let report = self.connection.lock().reports().get(self.reports_given)?.clone();
        self.reports_given += 1;
        Some(report)
    }
}
