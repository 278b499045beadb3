//! Matches under bevy_ggrs, over networks in memory.

mod beside;
mod peers;
mod sync_test;

use retick_bridge::PeerPlugin;

use crate::hops::Hops;
use crate::player::{Player, TICK, wait_for};

fn with_peer_plugin() -> Player {
    let mut app = Player::new();
    app.add_plugins(PeerPlugin::<Hops>::default());
    app
}

/// Gives each app a frame in turn, until `condition` holds for all.
fn all_until(apps: &mut [Player], what: &str, mut condition: impl FnMut(&mut Player) -> bool) {
    wait_for(what, || {
        apps.iter_mut().for_each(|app| app.frame(TICK));
        apps.iter_mut().all(&mut condition)
    });
}
