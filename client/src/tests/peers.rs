//! Peer-to-peer matches, over a mesh in memory.

use std::time::Duration;

use bevy::prelude::*;
use retick::Round;
use retick_arena::Arena;
use retick_bridge::{ConfirmedTick, MatchLobby, PeerDriver, Session, SessionStatus};
use retick_connection::cli::Exit;
use retick_p2p::Mesh;

use super::Player;

impl Player {
    fn find_peers(&mut self, name: &str) {
        self.choose("Play peer to peer");
        self.write("127.0.0.1:7");
        self.go_to("Name");
        self.write(name);
        self.choose("Play]");
    }

    fn round(&self) -> Option<u32> {
        let driver = self.app.world().get_resource::<Session<Arena>>()?;
        let peer = driver.driver::<PeerDriver<Arena>>()?.participant()?;
        Some(peer.simulation()?.world().resource::<Round>()?.number)
    }
}

#[test]
fn two_players_meet_from_the_menu_and_one_leaves_for_a_match_against_bots() {
    let mesh = Mesh::default();
    let [mut ada, mut bob] = [(); 2].map(|()| Player::on_mesh("", &mesh));
    ada.find_peers("ada");
    ada.until_shown("Waiting for peers: 1 of 2 players are here.");
    bob.find_peers("bob");
    ada.until("the fight", |ada| {
        bob.app.update();
        let tick = ada.app.world().get_resource::<ConfirmedTick>()?.tick;
        (tick.0 > 20 && [&*ada, &bob].iter().all(|it| it.shown() == "Fight")).then_some(())
    });
    let lobby = bob.app.world().resource::<MatchLobby<Arena>>().get().unwrap();
    let names: Vec<_> = lobby.seats.iter().map(|it| it.name.as_ref().unwrap().as_str()).collect();
    assert_eq!(names, ["ada", "bob"]);

    ada.tap_button(GamepadButton::Start);
    ada.choose("Leave");
    ada.until_shown("Play peer to peer | Server: 127.0.0.1:7");
    ada.choose("Back");
    ada.choose("Watch a replay");
    ada.until_shown("default-ada");
    ada.choose("Back");
    ada.choose("Play against bots");
    ada.choose("Fight!");
    ada.until("the next match", |it| (it.shown() == "Fight").then_some(()));
    assert!(!ada.app.world().resource::<SessionStatus>().is_peer_to_peer);
}

#[test]
fn a_round_follows_the_results_and_ticks_ends_the_run() {
    let flags = "--p2p 127.0.0.1:7 --bots 1 --autoplay --seconds 5 --ticks 1000";
    let mut player = Player::on_mesh(flags, &Mesh::default());
    // With nobody to wait for, the clock can be hurried.
    let frame = bevy::time::TimeUpdateStrategy::ManualDuration(Duration::from_millis(250));
    player.app.insert_resource(frame);
    assert_eq!(player.exit(), Exit::Success);
    assert_eq!(player.app.world().resource::<ConfirmedTick>().tick.0, 1000);
    assert_eq!(player.round(), Some(2));
}

#[test]
fn a_disagreement_is_told_in_the_window_or_by_the_exit_code() {
    let mesh = Mesh::default();
    let mut ada = Player::on_mesh("", &mesh);
    let mut bob = Player::on_mesh("--p2p 127.0.0.1:7 --players 3 --name bob --json", &mesh);
    ada.find_peers("ada");
    ada.until_shown("Could not start the match | The number of seats differs: 2 here, 3 at bob.");
    ada.choose("Back");
    ada.until_shown("Play peer to peer");
    assert_eq!(bob.exit(), Exit::Network);
    assert!(!ada.folder.path().join("replays").exists());
}
