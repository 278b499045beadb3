use retick::prelude::*;

/// From the middle of the field to a corner, in pixels.
pub const FIELD: Vec2 = Vec2::from_ints(300, 250);
const SPEED: Fixed = Fixed::from_int(5);
const REACH: Fixed = Fixed::from_int(30);

/// What one player does in one tick.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Stick(pub Vec2);

impl Input for Stick {
    fn neutral() -> Self {
        Self(Vec2::ZERO)
    }

    fn repeat(previous: &Self) -> Self {
        previous.clone()
    }
}

#[derive(Component, Clone, PartialEq)]
pub struct Player {
    pub seat: Seat,
    pub at: Vec2,
    pub coins: u16,
}

#[derive(Resource, Clone, PartialEq)]
pub struct Coin(pub Vec2);

system! {
    Walk {
        query! {
            fn walk(player: &mut ViewMut<Player>, inputs: Res<Inputs<Stick>>) {
                let step = inputs.get(player.seat).0.clamp_length(Fixed::ONE) * SPEED;
                player.at = (player.at + step).max(-FIELD).min(FIELD);
            }
        }
    }
    Collect {
        query! {
            fn collect(player: &mut ViewMut<Player>, coin: &mut ResMut<Coin>, rng: &mut ResMut<Rng>) {
                if player.at.distance(coin.0) < REACH {
                    player.coins += 1;
                    coin.0 = Vec2::from_angle(rng.angle()) * FIELD.y * rng.fraction();
                }
            }
        }
    }
}

pub struct Boxes;

impl Game for Boxes {
    const NAME: &'static str = "boxes";
    type Input = Stick;
    type Config = ();
    type Loadout = ();
    type Event = ();
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.add_system::<Walk>().add_system::<Collect>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<()>) {
        world.set_resource(Coin(Vec2::ZERO));
        for seat in Seat::all(setup.seats) {
            let turn = Fixed::ratio(seat.number().into(), setup.seats.into());
            let at = Vec2::from_angle(turn * Fixed::TAU) * FIELD.y;
            let entity = world.spawn();
            world.set(entity, &Player { seat, at, coins: 0 });
        }
    }

    fn outcome(&self, world: &World) -> Option<Seat> {
        let players = world.storage::<Player>();
        let (_, winner) = players.iter().find(|(_, player)| player.coins >= 5)?;
        Some(winner.seat)
    }

    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> Stick {
        let mut stick = Stick::neutral();
        query!(world, |player: View<Player>, coin: Res<Coin>| {
            if player.seat == seat {
                stick.0 = (coin.0 - player.at).with_length(rng.fraction());
            }
        });
        stick
    }
}
