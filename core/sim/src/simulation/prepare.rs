//! What a tick's inputs do to the world before its systems run.

use retick_math::Rng;
use rollback_ecs::World;

use crate::{Game, Inputs, Round, Setup, TickInputs, loadout};

pub(super) fn prepare<G: Game>(game: &G, world: &mut World, seats: u8, inputs: &TickInputs<G>) {
    if let Some(setup) = inputs.new_round() {
        return start_round(game, world, Setup { seats, ..setup.clone() }, inputs);
    }
    world.set_resource(Inputs::for_seats(seats, inputs.seats()));
    if !inputs.loadouts().is_empty()
        && let Some(loadouts) = loadout::changed(game, world, seats, inputs.loadouts())
    {
        world.set_resource(loadouts);
    }
}

pub(super) fn start_round<G: Game>(
    game: &G,
    world: &mut World,
    mut setup: Setup<G::Config>,
    inputs: &TickInputs<G>,
) {
    setup.config = game.sanitize_config(setup.config);
    let step = u32::from(!inputs.restarts_round());
    let number = world.resource::<Round>().map_or(1, |round| round.number.wrapping_add(step));
    let loadouts = loadout::changed(game, world, setup.seats, inputs.loadouts());
    world.clear();
    world.set_resource(Round { number, started: world.tick(), seats: setup.seats });
    world.set_resource(Rng::new(setup.seed));
    world.set_resource(Inputs::for_seats(setup.seats, inputs.seats()));
    if let Some(loadouts) = loadouts {
        world.set_resource(loadouts);
    }
    game.setup(world, &setup);
}
