//! One seed's match: the storm, the calm after it, and what must hold in each.

use std::sync::Arc;
use std::time::Duration;

use retick::{Game, Seat, Tick};
use retick_protocol::rig::{ClientId, Rig};
use retick_protocol::{ClientEvent, ClientStats, CloseKind, MatchId, Mode, RoomEvent, Status};

use super::SimFailureKind as Kind;
use super::lobby::{self, People};
use super::replay;
use super::scenario::Scenario;
use super::tally::Tally;
use super::weather::{Weather, is_accident};

/// How often the rules are checked, and closed clients reconnect.
const WATCH_INTERVAL: Duration = Duration::from_millis(100);
/// How much longer than its ticks and its episodes the storm may take.
const STORM_ALLOWANCE: Duration = Duration::from_secs(120);
/// Everyone must play without a hitch for this long, and for this many ticks.
const STEADY_TIME: Duration = Duration::from_secs(1);
const STEADY_TICKS: u64 = 10;
/// How long after the last fault that stretch may begin.
const CONVERGENCE_LIMIT: Duration = Duration::from_secs(20);
/// How long a desync's report is waited for.
const DIAGNOSIS_LIMIT: Duration = Duration::from_secs(20);
/// More events than this in one watch interval are a hang. A sound match has a few hundred.
const MAX_STEPS_PER_WATCH: u32 = 1_000_000;

pub(super) type Verdict = Result<(), (Kind, String)>;

pub(super) struct Outcome {
    pub(super) verdict: Verdict,
    pub(super) tally: Tally,
    pub(super) ticks: u64,
    pub(super) time: Duration,
}

pub(super) fn play<G: Game>(game: Arc<G>, scenario: &Scenario) -> Outcome {
    let mut rig =
        Rig::sharing(game.clone(), scenario.rig_seed).expect("the game has been set up before");
    rig.set_room_options(scenario.room.clone());
    rig.record(scenario.recording);
    scenario.streams.set_up(&mut rig);
    let (weather, seats) = (Weather::new(scenario), vec![None; scenario.machines.len()]);
    let people = People::new(game.clone(), scenario);
    let mut trial = Trial { rig, weather, people, scenario, seats, match_id: None };
    let verdict = trial.storm().and_then(|()| trial.converge());
    let verdict = verdict.and_then(|()| replay::verify(&mut trial.rig, &game));
    let (ticks, time) = (trial.closed_ticks(), trial.rig.now());
    let mut tally = trial.weather.into_tally(&trial.rig);
    tally += &trial.people.tally;
    Outcome { verdict, tally, ticks, time }
}

struct Trial<'a, G: Game> {
    rig: Rig<G>,
    weather: Weather<'a>,
    people: People<G>,
    scenario: &'a Scenario,
    /// Once the match runs, neither it nor anyone's seat may change, but for its epoch.
    match_id: Option<MatchId>,
    seats: Vec<Option<Seat>>,
}

impl<G: Game> Trial<'_, G> {
    fn storm(&mut self) -> Verdict {
        while self.weather.next_change().is_some() {
            self.advance()?;
        }
        let (ticks, tick_rate) = (self.scenario.ticks, self.scenario.tick_rate);
        let limit = self.rig.now() + Duration::from_secs(ticks) / tick_rate + STORM_ALLOWANCE;
        while self.closed_ticks() < ticks {
            if self.rig.now() > limit {
                let (closed, time) = (self.closed_ticks(), limit.as_secs());
                let detail = format!("the relay closed {closed} of {ticks} ticks in {time} s");
                return Err((Kind::Hang, detail));
            }
            self.advance()?;
        }
        Ok(())
    }

    fn converge(&mut self) -> Verdict {
        self.weather.calm_down();
        self.people.stop_dawdling();
        let (limit, calm) = (self.rig.now() + CONVERGENCE_LIMIT, self.relay_tick());
        loop {
            let began = self.rig.now();
            let Some(complaint) = self.play_steadily(calm)? else { return Ok(()) };
            if began > limit {
                let detail = format!("{CONVERGENCE_LIMIT:?} after the last fault, {complaint}");
                return Err((Kind::NoConvergence, detail));
            }
        }
    }

    /// Plays one stretch, and says what keeps it from being a steady one. The faults stopped at `calm`.
    fn play_steadily(&mut self, calm: Tick) -> Result<Option<String>, (Kind, String)> {
        let stats = |(machine, id): (usize, ClientId)| {
            (machine, id, self.stats(id), lobby::finished_round(&self.rig, id))
        };
        let before: Vec<_> = self.weather.running().map(stats).collect();
        let late_before = self.late_inputs();
        let tick = self.relay_tick();
        let length = STEADY_TIME.max(Duration::from_secs(STEADY_TICKS) / self.scenario.tick_rate);
        let ends = self.rig.now() + length;
        while self.rig.now() < ends {
            self.advance()?;
        }
        for (machine, id, before, finished_round) in before {
            let (status, now) = (self.rig[id].predictor().status(), self.stats(id));
            let complaint = if *status != Status::Playing {
                format!("is not playing: {status:?}")
            } else if now.snapshots != before.snapshots {
                "still needs snapshots".to_owned()
            } else if now.last_tick + self.delay_ticks(&now) <= tick {
                format!("has checked tick {}, and the relay is past {}", now.last_tick.0, tick.0)
            } else if now.seat.is_some_and(|seat| !self.is_occupied(seat)) {
                "is not in its seat".to_owned()
            } else if finished_round.is_some()
                && lobby::finished_round(&self.rig, id) == finished_round
            {
                "still waits for the next round".to_owned()
            } else if now.mode == Mode::Stream {
                let Some(lag) = self.scenario.streams.complaint(&self.rig[id], calm) else {
                    continue;
                };
                lag
            } else {
                self.compare_from_scratch(machine, id)?;
                continue;
            };
            return Ok(Some(format!("{} {complaint}", self.name(machine))));
        }
        Ok((self.late_inputs() > late_before).then(|| "inputs are still late".to_owned()))
    }

    /// Runs to the next watch or change of weather, and checks what must always hold.
    fn advance(&mut self) -> Verdict {
        self.weather.update(&mut self.rig)?;
        self.weather
            .running()
            .for_each(|(machine, id)| self.people.act(&mut self.rig, machine, id));
        let change = self.weather.next_change().map(|at| at.saturating_sub(self.rig.now()));
        let interval = change.map_or(WATCH_INTERVAL, |change| change.min(WATCH_INTERVAL));
        let mut steps = 0;
        let runs_away = |_: &Rig<G>| {
            steps += 1;
            steps > MAX_STEPS_PER_WATCH
        };
        if self.rig.run_until(interval, runs_away).is_ok() {
            return Err((Kind::Hang, format!("over {MAX_STEPS_PER_WATCH} steps in {interval:?}")));
        }
        self.watch_room()?;
        let running: Vec<_> = self.weather.running().collect();
        running.into_iter().try_for_each(|(machine, id)| self.watch_client(machine, id))
    }

    fn watch_room(&mut self) -> Verdict {
        let Some(room) = self.rig.room() else { return Ok(()) };
        if self.match_id.is_some_and(|running| running.id != room.match_id().id) {
            return Err((Kind::Dropped, "the relay gave up the match for a new one".to_owned()));
        }
        self.match_id = (self.closed_ticks() > 0).then(|| room.match_id());
        // The client may never hear why the relay closed its link.
        for event in self.rig.room_events() {
            if let RoomEvent::Disconnected { peer, reason, .. } = event
                && !is_accident(reason)
                && reason.kind() != CloseKind::Displaced
            {
                return Err((Kind::Dropped, format!("{} was closed: {reason}", peer.name)));
            }
        }
        Ok(())
    }

    fn watch_client(&mut self, machine: usize, id: ClientId) -> Verdict {
        let (name, stats) = (self.name(machine), self.stats(id));
        if stats.desyncs > 0 {
            return Err((Kind::Desync, format!("{name}: {}", self.explain_desync(machine, id))));
        }
        self.scenario.streams.watch(&name, &self.rig[id])?;
        let predictor = self.rig[id].predictor();
        if let Status::Closed(reason) = predictor.status()
            && !is_accident(reason)
        {
            return Err((Kind::Dropped, format!("{name} was closed: {reason}")));
        }
        if self.match_id.is_none() || predictor.match_id() != self.match_id {
            return Ok(());
        }
        if let (Status::Playing, Some(seat)) = (predictor.status(), stats.seat)
            && self.seats[machine].replace(seat).is_some_and(|earlier| earlier != seat)
        {
            return Err((Kind::Dropped, format!("{name} came back to another seat")));
        }
        if let Some(room) = self.rig.room() {
            let closed = room.simulation().tick();
            let allowed = closed - self.delay_ticks(&stats).min(self.closed_ticks());
            if stats.last_tick > allowed {
                let (seen, closed) = (stats.last_tick.0, closed.0);
                return Err((
                    Kind::Leak,
                    format!("{name} has tick {seen}, and the relay is at {closed}"),
                ));
            }
        }
        match self.rig.relay_crc(stats.last_tick) {
            Some(crc) if crc != stats.crc && stats.mode == Mode::Lockstep => {
                Err(unnoticed(name, stats.last_tick.0, crc, stats.crc))
            }
            _ => Ok(()),
        }
    }

    /// Goes by the world's values, and not by what the predictor or change tracking say of them.
    fn compare_from_scratch(&self, machine: usize, id: ClientId) -> Verdict {
        let predictor = self.rig[id].predictor();
        let playing = "the client is playing";
        let tick = predictor.confirmed_tick().expect(playing);
        let world = predictor.simulation().expect(playing).world();
        let crc = world.checksum_from_scratch(tick).expect("the confirmed tick is retained");
        match self.rig.relay_crc(tick).expect("a confirmed tick has closed") {
            relay_crc if relay_crc == crc => Ok(()),
            relay_crc => Err(unnoticed(self.name(machine), tick.0, relay_crc, crc)),
        }
    }

    /// Lets the two ends diagnose it on a calm link.
    fn explain_desync(&mut self, machine: usize, id: ClientId) -> String {
        let report = |rig: &Rig<G>| {
            rig[id].events().iter().find_map(|event| match event {
                ClientEvent::Report(report) => Some(report.to_string()),
                _ => None,
            })
        };
        self.rig[id].set_conditions(self.scenario.machines[machine].calm_link);
        let ends = self.rig.now() + DIAGNOSIS_LIMIT;
        while report(&self.rig).is_none() && self.rig.now() < ends {
            self.rig.run_for(WATCH_INTERVAL);
        }
        let crcs = self.rig[id].events().iter().find_map(|event| match event {
            ClientEvent::Desync(desync) => Some(desync.to_string()),
            _ => None,
        });
        report(&self.rig).or(crcs).expect("each desync is an event")
    }

    fn name(&self, machine: usize) -> String {
        self.scenario.machines[machine].options.name().to_string()
    }

    fn stats(&self, id: ClientId) -> ClientStats {
        self.rig[id].predictor().stats()
    }

    fn delay_ticks(&self, client: &ClientStats) -> u64 {
        client.seat.map_or(self.scenario.spectator_delay_ticks, |_| 0)
    }

    fn relay_tick(&self) -> Tick {
        self.rig.room().map(|room| room.simulation().tick()).unwrap_or_default()
    }

    fn closed_ticks(&self) -> u64 {
        self.rig.closed_ticks()
    }

    fn late_inputs(&self) -> u64 {
        self.rig.room().map_or(0, |room| room.stats().late_inputs)
    }

    fn is_occupied(&self, seat: Seat) -> bool {
        let inputs = self.rig.room().map(|room| room.simulation().inputs());
        inputs.is_some_and(|inputs| inputs.seats()[seat.index()].is_some())
    }
}

fn unnoticed(name: String, tick: u64, relay_crc: u32, crc: u32) -> (Kind, String) {
    let crcs = format!("relay CRC {relay_crc:08x}, client CRC {crc:08x}");
    (Kind::Desync, format!("{name} differs at tick {tick}, and has not noticed: {crcs}"))
}
