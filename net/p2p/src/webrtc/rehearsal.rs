//! Trying another peer's offer or answer on a connection that has no socket.
//!
//! matchbox panics on one that WebRTC refuses, which would let any newcomer end a running match.

use std::error::Error;
use std::time::Instant;

use rtc::peer_connection::RTCPeerConnectionBuilder;
use rtc::peer_connection::sdp::RTCSessionDescription;

pub(super) fn offer(text: &str) -> Result<(), Box<dyn Error>> {
    let now = Instant::now();
    let mut connection = RTCPeerConnectionBuilder::new().build(now)?;
    connection.create_data_channel("rehearsal", None)?;
    connection.set_remote_description(now, RTCSessionDescription::offer(text.to_owned())?)?;
    let answer = connection.create_answer(None)?;
    Ok(connection.set_local_description(now, answer)?)
}

pub(super) fn answer(text: &str) -> Result<(), Box<dyn Error>> {
    let now = Instant::now();
    let mut connection = RTCPeerConnectionBuilder::new().build(now)?;
    connection.create_data_channel("rehearsal", None)?;
    let offer = connection.create_offer(None)?;
    connection.set_local_description(now, offer)?;
    Ok(connection.set_remote_description(now, RTCSessionDescription::answer(text.to_owned())?)?)
}
