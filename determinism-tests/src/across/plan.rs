//! One machine's part in the match, for the command and the library alike.

use std::process::Command;
use std::time::{Duration, Instant};

use retick::{Game, Tick};
use retick_connection::{
    ClientOptions, ClientStats, Connection, Error, Mode, Name, RoomRequest, Roster, Status,
};

use super::AcrossSummary;
use super::headless::{REFRESH_INTERVAL, seeded_loadout};
use super::summary::{arrivals, label_of};

pub(super) const DEFAULT_TICKS: u64 = 600;
/// Long enough to walk to the next machine.
pub(super) const DEFAULT_TIMEOUT_SECONDS: u64 = 300;

pub(super) struct Plan {
    pub(super) machines: u8,
    /// The relay's bots take the seats that are left over.
    pub(super) seats: Option<u8>,
    pub(super) room: Name,
    pub(super) label: Option<Name>,
    pub(super) ticks: u64,
    pub(super) seed: u64,
    pub(super) timeout: Duration,
}

impl Plan {
    pub(super) fn new(machines: u8) -> Self {
        Self {
            machines,
            seats: None,
            room: Name::default_room(),
            label: None,
            ticks: DEFAULT_TICKS,
            seed: 0,
            timeout: Duration::from_secs(DEFAULT_TIMEOUT_SECONDS),
        }
    }

    pub(super) fn check<G: Game>(&self, game: &G) -> Result<(), Error> {
        let (machines, most) = (self.machines, *game.seats().end());
        Err(Error::Usage(match self.seats {
            _ if !(1..=most).contains(&machines) => {
                format!("a match of {} takes 1 to {most} machines, not {machines}", G::NAME)
            }
            Some(seats) if seats < machines => {
                format!("{seats} players leave no seat for some of the {machines} machines")
            }
            _ if self.ticks == 0 => "a match of no ticks would check nothing".to_owned(),
            _ => return Ok(()),
        }))
    }

    /// The room ends the match, so all stop at one tick even if they asked for different ones.
    pub(super) fn options<G: Game>(&self, game: &G, options: ClientOptions) -> ClientOptions {
        let seats = self.seats.unwrap_or(self.machines.max(*game.seats().start()));
        let room = RoomRequest::new(self.room.clone()).seats(seats).bots(seats - self.machines);
        // Tick 0 comes from the relay, so only a new round compares the set-ups.
        let room = room.new_round_in_first_tick(true);
        let label = self.label.as_ref().map_or_else(host_name, Name::to_string);
        // All machines have one seed, and should not all play alike.
        let own_seed = label.bytes().fold(self.seed, |seed, byte| seed.wrapping_add(byte.into()));
        let options = options.loadout::<G>(&seeded_loadout(game, own_seed));
        options.room(room.seed(self.seed).last_tick(Tick(self.ticks))).roster(&label)
    }

    /// Plays to the end, or until `go_on` returns false. An error means that there is no table.
    pub(super) fn attend<G: Game>(
        &self,
        connection: Connection<G>,
        mut go_on: impl FnMut(Tick, String) -> bool,
    ) -> Result<AcrossSummary, Error> {
        let (thread, start) = (connection.with_bot(self.seed).spawn()?, Instant::now());
        let mut announced = String::new();
        while !thread.wait_until_over(REFRESH_INTERVAL).is_over() {
            let connection = thread.lock();
            let (status, stats) = (connection.status().clone(), connection.stats());
            let roster = connection.roster().cloned();
            drop(connection);
            self.check_mode(&stats)?;

            let mut phrase = status.to_string();
            if let Some(roster) = &roster {
                self.check_room(roster)?;
                let present = self.present(roster);
                if present != announced && !roster.members.iter().any(|it| it.finished.is_some()) {
                    tracing::info!("{present}");
                }
                announced = present;
                if matches!(status, Status::Waiting { .. }) {
                    phrase.clone_from(&announced);
                }
            }
            let lacks_some =
                matches!(status, Status::Waiting { present, seats, .. } if present < seats);
            if !go_on(stats.last_tick, phrase) || (lacks_some && start.elapsed() >= self.timeout) {
                thread.leave();
            }
        }
        let connection = thread.lock();
        self.check_mode(&connection.stats())?;
        match (connection.roster(), connection.status()) {
            (Some(roster), _) => {
                self.check_room(roster)?;
                self.warn_of_other_length(&connection);
                Ok(AcrossSummary::of(roster, &connection))
            }
            (None, Status::Failed(error)) => Err(error.clone()),
            (None, _) => Err(Error::System("left before the relay listed the machines".into())),
        }
    }

    /// A machine that its desyncs moved to streaming has its line in the table.
    fn check_mode(&self, stats: &ClientStats) -> Result<(), Error> {
        if stats.mode != Mode::Stream || stats.desyncs > 0 {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "the room \"{}\" is stream-only, so no machine simulates and there is nothing to \
             compare: use `record` on one machine and `verify` on the others",
            self.room
        )))
    }

    fn check_room(&self, roster: &Roster) -> Result<(), Error> {
        let (room, theirs, ours) = (&self.room, roster.seats, self.machines);
        if theirs == ours {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "the room \"{room}\" was opened for {theirs} machines, not {ours}: give every machine \
             the same number, or use another room"
        )))
    }

    fn present(&self, roster: &Roster) -> String {
        let here: Vec<&str> = arrivals(roster).filter(|it| it.present).map(label_of).collect();
        format!("{} of {} machines are here: {}", here.len(), self.machines, here.join(", "))
    }

    fn warn_of_other_length<G: Game>(&self, connection: &Connection<G>) {
        let Status::Finished(end) = connection.status() else { return };
        let last = end.tick.0;
        if last != self.ticks {
            tracing::warn!("the match had {last} ticks, as the first machine to arrive asked");
        }
    }
}

/// Empty if it cannot be told. Linux, macOS and Windows all have the program.
fn host_name() -> String {
    let output = Command::new("hostname").output().ok().filter(|output| output.status.success());
    output.map_or(String::new(), |output| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
