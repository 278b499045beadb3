use std::sync::{Arc, Mutex};

use super::Links;
use super::packet::Content;
use crate::{PeerId, lock};

/// ggrs's view of the links.
pub(crate) struct Socket(pub(crate) Arc<Mutex<Links>>);

impl ggrs::NonBlockingSocket<PeerId> for Socket {
    fn send_to(&mut self, message: &ggrs::Message, to: &PeerId) {
        let mut links = lock(&self.0);
        let stop = links.stop_frame;
        if let Ok(bytes) = postcard::to_allocvec(message)
            && links.gate(*to).is_some_and(|gate| gate.lets_out(&bytes, stop))
        {
            links.transmit(*to, Content::Ggrs(bytes));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(PeerId, ggrs::Message)> {
        let mut links = lock(&self.0);
        links.receive();
        let (frame, stop) = (links.frame, links.stop_frame);
        let mut messages = Vec::new();
        for (peer, link) in &mut links.links {
            let from_gate = link.gate.iter_mut().flat_map(|gate| gate.messages(frame, stop));
            messages.extend(from_gate.map(|message| (*peer, message)));
        }
        messages
    }
}
