//! Plain quinn with the relay's settings, for the benchmark to compare the relay with.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use quinn::{Endpoint, TokioRuntime};

use super::{RelayKey, socket, tuning};
use crate::Limits;

/// Must be called on a tokio runtime. Not part of the stable interface.
pub fn bare_endpoint(address: SocketAddr) -> io::Result<Endpoint> {
    let (key, socket) = (RelayKey::ephemeral(), socket::bind_listening(&[address])?);
    let config = Some(tuning::server(&key, &Limits::relay()));
    Endpoint::new(tuning::relay_endpoint(&key), config, socket, Arc::new(TokioRuntime))
}
