use rollback_ecs::{Resource, State, World};

use crate::{Game, Seat};

/// The resource that holds each seat's [`Game::Loadout`], for [`Game::setup`] and for systems. It
/// outlasts rounds. A game whose loadout holds no data, such as `()`, does not have it.
#[derive(Resource, Clone, Debug, PartialEq)]
#[state(name = "retick.Loadouts")]
pub struct Loadouts<L> {
    seats: Vec<L>,
}

impl<L: State + Default> Loadouts<L> {
    pub(crate) const HOLD_DATA: bool = !matches!(L::LAYOUT.fixed_size(), Some(0));

    /// The seat's loadout. It is the default one until someone has chosen.
    pub fn get(&self, seat: Seat) -> L {
        self.seats.get(seat.index()).cloned().unwrap_or_default()
    }
}

/// The world's loadouts after `changes`, sanitized. Seats that the match lacks are left out.
pub(crate) fn changed<G: Game>(
    game: &G,
    world: &World,
    seats: u8,
    changes: &[(Seat, G::Loadout)],
) -> Option<Loadouts<G::Loadout>> {
    Loadouts::<G::Loadout>::HOLD_DATA.then(|| {
        let mut loadouts = world.resource().cloned().unwrap_or(Loadouts { seats: Vec::new() });
        loadouts.seats.resize_with(seats.into(), || game.sanitize_loadout(G::Loadout::default()));
        for (seat, loadout) in changes {
            if let Some(place) = loadouts.seats.get_mut(seat.index()) {
                *place = game.sanitize_loadout(loadout.clone());
            }
        }
        loadouts
    })
}
