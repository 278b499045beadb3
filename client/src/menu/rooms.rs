//! Asks a relay for its rooms.

use std::task::{Poll, Waker};

use bevy::platform::cell::SyncCell;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use retick::Game;
use retick_arena::Arena;
use retick_connection::{Address, Answer, Enquiry};

use super::model::{ListedRoom, Listing, Menu};

/// The enquiry that runs. A newer one replaces it.
#[derive(Resource)]
pub(super) struct Asking {
    address: Address,
    enquiry: SyncCell<Enquiry>,
    since: Instant,
}

impl Asking {
    pub(super) fn new(address: Address, enquiry: Enquiry) -> Self {
        Self { address, enquiry: SyncCell::new(enquiry), since: Instant::now() }
    }
}

pub(super) fn collect(
    mut asking: If<ResMut<Asking>>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let now = asking.since.elapsed();
    menu.listing = match asking.enquiry.get().poll(now, Waker::noop()) {
        Poll::Pending => return,
        Poll::Ready(Ok(answer)) => listing(&asking.address, answer),
        Poll::Ready(Err(error)) => Listing::Failed(error.to_string()),
    };
    commands.remove_resource::<Asking>();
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
