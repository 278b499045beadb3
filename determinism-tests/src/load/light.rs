//! A light client on a link.

use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::Duration;

use retick::{Game, Seat};
use retick_connection::{ClientOptions, ClientStats, CloseKind, CloseReason, Error, PlayerKey};
use retick_protocol::load::LightClient;
use retick_protocol::{Status, Transmit};
use retick_transport::{CloseCode, Closed, Connecting, Link, Received};

/// Keeps a flood from starving the other clients.
const MAX_READS_PER_POLL: usize = 1024;

pub(super) enum Light<G: Game> {
    Dialling { attempt: Connecting, game: Arc<G>, who: Box<(PlayerKey, ClientOptions)> },
    Linked { link: Box<dyn Link>, client: Box<LightClient<G>> },
    Failed(Error),
}

impl<G: Game> Light<G> {
    pub(super) fn new(
        game: Arc<G>,
        attempt: Connecting,
        key: PlayerKey,
        options: ClientOptions,
    ) -> Self {
        Self::Dialling { attempt, game, who: Box::new((key, options)) }
    }

    pub(super) fn poll(
        &mut self,
        now: Duration,
        waker: &Waker,
        input: impl FnMut(Seat) -> G::Input,
    ) {
        if let Self::Dialling { attempt, game, who } = self
            && let Poll::Ready(outcome) = attempt.poll(waker)
        {
            let linked = outcome.map_err(Error::from).and_then(|mut link| {
                link.set_waker(waker.clone());
                let ((key, options), relay) = ((**who).clone(), link.relay_fingerprint());
                let client = LightClient::new(now, game.clone(), key, options, *relay.as_bytes())?;
                Ok(Self::Linked { link, client: Box::new(client) })
            });
            *self = linked.unwrap_or_else(Self::Failed);
        }
        let Self::Linked { link, client } = self else { return };
        for _ in 0..MAX_READS_PER_POLL {
            match link.receive() {
                Ok(Some(Received::Datagram(bytes))) => client.handle_datagram(now, &bytes),
                Ok(Some(Received::Message(bytes))) => client.handle_message(now, &bytes),
                Ok(None) => break,
                Err(closed) => {
                    client.handle_closed(reason_for(&closed));
                    break;
                }
            }
        }
        client.poll(now, input);
        send(&mut **link, std::iter::from_fn(|| client.poll_transmit()));
    }

    pub(super) fn leave(&mut self) {
        if let Self::Linked { link, client } = self {
            client.leave();
            send(&mut **link, std::iter::from_fn(|| client.poll_transmit()));
        }
    }

    pub(super) fn client(&self) -> Option<&LightClient<G>> {
        match self {
            Self::Linked { client, .. } => Some(client),
            _ => None,
        }
    }

    pub(super) fn stats(&self) -> ClientStats {
        self.client().map(LightClient::stats).unwrap_or_default()
    }

    pub(super) fn is_playing(&self) -> bool {
        self.client().is_some_and(|client| *client.status() == Status::Playing)
    }

    pub(super) fn failure(&self) -> Option<Error> {
        match (self, self.client().map(LightClient::status)) {
            (Self::Failed(error), _) => Some(error.clone()),
            (_, Some(Status::Closed(reason))) if self.stats().snapshots == 0 => {
                Some(Error::Refused(reason.clone()))
            }
            (_, Some(Status::Closed(reason))) => Some(Error::Closed(reason.clone())),
            _ => None,
        }
    }
}

/// If a send fails the link has ended, and the next `receive` says why.
pub(super) fn send(link: &mut dyn Link, transmits: impl IntoIterator<Item = Transmit>) {
    for transmit in transmits {
        match transmit {
            Transmit::Datagram(bytes) => drop(link.send_datagram(&bytes)),
            Transmit::Message(bytes) => drop(link.send_message(bytes)),
            Transmit::Close(reason) => link.close(CloseCode(reason.code()), reason.text()),
        }
    }
}

pub(super) fn reason_for(closed: &Closed) -> CloseReason {
    match closed.code() {
        Some(CloseCode(code)) => CloseReason::from_link(code, closed.text().unwrap_or_default()),
        None => CloseReason::with_detail(CloseKind::LinkLost, closed),
    }
}
