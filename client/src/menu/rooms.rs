//! Asks a relay for its rooms, on a thread of its own.

use std::thread::{self, JoinHandle};

use bevy::prelude::*;
use retick::Game;
use retick_arena::Arena;
use retick_connection::{Address, Answer, DataDir, Enquiry};

use super::model::{ListedRoom, Listing, Menu};

/// One enquiry runs at a time, and only the newest wish waits for it.
#[derive(Resource, Default)]
pub(super) struct Asking {
    running: Option<(Address, JoinHandle<Listing>)>,
    next: Option<(Address, Option<DataDir>)>,
}

impl Asking {
    pub(super) fn begin(&mut self, address: Address, data_dir: Option<DataDir>) {
        let is_running = self.running.as_ref().is_some_and(|(asked, _)| *asked == address);
        self.next = (!is_running).then_some((address, data_dir));
    }
}

pub(super) fn collect(mut asking: ResMut<Asking>, mut menu: ResMut<Menu>) {
    if let Some((_, thread)) = asking.running.take_if(|(_, thread)| thread.is_finished())
        && asking.next.is_none()
    {
        menu.listing =
            thread.join().unwrap_or_else(|_| Listing::Failed("the enquiry broke".into()));
    }
    if asking.running.is_none()
        && let Some((address, data_dir)) = asking.next.take()
    {
        let asked = address.clone();
        let ask = move || match Enquiry::at(address.clone(), data_dir.as_ref()).wait() {
            Ok(answer) => listing(&address, answer),
            Err(error) => Listing::Failed(error.to_string()),
        };
        match thread::Builder::new().name("retick-enquiry".to_owned()).spawn(ask) {
            Ok(thread) => asking.running = Some((asked, thread)),
            Err(error) => menu.listing = Listing::Failed(format!("cannot ask: {error}")),
        }
    }
}

fn listing(address: &Address, answer: Answer) -> Listing {
    let info = &answer.info;
    if (info.game.as_str(), info.rules_version) != (Arena::NAME, Arena::RULES_VERSION) {
        return Listing::Failed(format!(
            "that relay serves {} with rules version {}, and this is {} with version {}",
            info.game,
            info.rules_version,
            Arena::NAME,
            Arena::RULES_VERSION
        ));
    }
    let remark = if answer.key_changed() {
        Some("This relay's key has changed. Joining shows both keys.".to_owned())
    } else if info.needs_token {
        Some("This relay admits only those who have a token.".to_owned())
    } else if info.needs_password {
        Some("This relay takes a password, and lists no rooms. Join by address.".to_owned())
    } else if info.is_draining {
        Some("This relay is about to stop, and opens no new room.".to_owned())
    } else {
        (info.unlisted_rooms > 0).then(|| format!("{} more are not listed.", info.unlisted_rooms))
    };
    let listed = |summary| ListedRoom { address: address.clone(), summary };
    Listing::Found { rooms: answer.info.rooms.into_iter().map(listed).collect(), remark }
}
