use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use retick::desync::{
    Cause, Evidence, Inquiry, InquiryError, MAX_MESSAGE_BYTES, MAX_MESSAGES, Report, ReportError,
    ReproduceError, Side, Step, compare,
};
use retick::prelude::*;
use retick::{Build, Simulation, TickInputs};

use crate::game::{Race, Weather, dash, nudged};

const BAD_TICK: Tick = Tick(3);
/// Written by format version 1. It must open, and be reproduced, for ever.
const GOLDEN: &[u8] = include_bytes!("../../../../format-samples/desync-v1.report");

#[derive(Component, Clone)]
struct Cell {
    heat: u32,
    echo: u32,
}
#[derive(Resource, Clone)]
struct Map(Vec<u32>);
#[derive(Component, Clone)]
struct Diary(#[state(serde)] Shared);

#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(from = "u32", into = "u32")]
struct Shared(Arc<AtomicU32>);

impl From<u32> for Shared {
    fn from(value: u32) -> Self {
        Self(Arc::new(value.into()))
    }
}

impl From<Shared> for u32 {
    fn from(shared: Shared) -> Self {
        shared.0.load(Ordering::Relaxed)
    }
}

system! {
    Warm { query! { fn warm(entity: Entity, cell: &mut ViewMut<Cell>) { if entity.index() < 3 { cell.heat += 1; } } } }
    Read { query! { fn read(_diary: View<Diary>) {} } }
    Echo { query! { fn echo(cell: &mut ViewMut<Cell>) Changed=[Cell] { cell.echo = cell.heat; } } }
}

type Fault = Arc<dyn Fn(&mut World) + Send + Sync>;

/// In the bad tick, `Warm` ends with the fault.
#[derive(Clone)]
struct Field {
    cells: u32,
    fault: Fault,
}

impl Game for Field {
    const NAME: &'static str = "field";
    type Input = crate::game::Stride;
    type Config = ();
    type Loadout = ();
    type Event = ();
    type Outcome = u8;

    fn register(&self, world: &mut World) {
        world.add_system::<Warm>().add_system::<Read>().add_system::<Echo>().register::<Map>();
        let fault = self.fault.clone();
        world.extend_system("Warm", move |world| {
            if world.tick() == BAD_TICK {
                fault(world);
            }
        });
    }

    fn setup(&self, world: &mut World, _: &Setup<()>) {
        for heat in 0..self.cells {
            let cell = world.spawn();
            world.set(cell, &Cell { heat, echo: 0 });
        }
        world.set(Entity::new(0, 0), &Diary(0.into()));
        world.set_resource(Map((0..self.cells).collect()));
    }

    fn outcome(&self, _: &World) -> Option<u8> {
        None
    }
}

fn capture<G: Game>(game: G, setup: Setup<G::Config>, inputs: &TickInputs<G>) -> Evidence<G> {
    let mut simulation = Simulation::new(game, setup).unwrap();
    for _ in 0..BAD_TICK.0 + 2 {
        simulation.checksum();
        simulation.step(inputs);
    }
    Evidence::capture(&simulation, BAD_TICK, inputs).unwrap()
}

fn field(cells: u32, fault: impl Fn(&mut World) + Send + Sync + 'static) -> Evidence<Field> {
    capture(
        Field { cells, fault: Arc::new(fault) },
        Setup::new(1, 0, ()),
        &TickInputs::new(vec![None]),
    )
}

fn race(game: Race) -> Evidence<Race> {
    capture(game, Setup::new(2, 7, 10), &dash())
}

fn heat(world: &mut World, index: u32, heat: u32) {
    world.get_mut::<Cell>(Entity::new(index, 0)).unwrap().heat = heat;
}

fn gist(report: &Report) -> (Cause, String, Vec<String>) {
    (
        report.cause,
        report.systems.join(" "),
        report.findings.iter().map(ToString::to_string).collect(),
    )
}

#[track_caller]
fn assert_found(
    fault: impl Fn(&mut World) + Send + Sync + 'static,
    cause: Cause,
    systems: &str,
    findings: &[&str],
) {
    let report = compare(field(5, |_| {}), field(5, fault));
    assert_eq!(
        gist(&report),
        (cause, systems.into(), findings.iter().map(|line| line.to_string()).collect())
    );
    assert!(report.to_string().contains(systems.split(' ').next().unwrap()));
}

#[test]
fn the_root_is_reported_and_not_what_later_systems_make_of_it() {
    assert_found(
        |world| heat(world, 4, 9),
        Cause::System,
        "Warm",
        &["entity 4v0, Cell.heat: relay 4, client 9"],
    );
}

#[test]
fn an_entity_or_a_component_that_only_one_end_has_is_reported() {
    let findings = [
        "entity 4v0 exists only on the relay",
        "entity 4v0, Cell: relay {heat: 4, echo: 4}, client absent",
    ];
    assert_found(|world| _ = world.destroy(Entity::new(4, 0)), Cause::System, "Warm", &findings);
    let fault = |world: &mut World| world.set(Entity::new(1, 0), &Diary(7.into()));
    assert_found(fault, Cause::System, "Warm", &["entity 1v0, Diary: relay absent, client [07]"]);
}

#[test]
fn a_system_that_never_does_the_same_twice_is_named() {
    let runs = AtomicU32::new(100);
    let findings = [
        "entity 4v0, Cell.heat: relay 4, client 100",
        "entity 4v0, Cell.echo: relay 4, client 100",
    ];
    assert_found(
        move |world| heat(world, 4, runs.fetch_add(1, Ordering::Relaxed)),
        Cause::Unsteady,
        "Warm",
        &findings,
    );
}

#[test]
fn a_fault_that_does_not_repeat_names_the_systems_that_wrote_the_value() {
    let once = Mutex::new(Some(()));
    let fault = move |world: &mut World| {
        once.lock().unwrap().take().into_iter().for_each(|()| heat(world, 1, 50))
    };
    let findings =
        ["entity 1v0, Cell.heat: relay 4, client 50", "entity 1v0, Cell.echo: relay 4, client 50"];
    assert_found(fault, Cause::NotRepeated, "Warm Echo", &findings);
}

#[test]
fn a_write_that_bypasses_tracking_is_traced_to_its_system() {
    let fault = |world: &mut World| {
        _ = world.get::<Diary>(Entity::new(0, 0)).unwrap().0.0.fetch_add(1, Ordering::Relaxed)
    };
    assert_found(
        fault,
        Cause::Untracked,
        "Warm",
        &["entity 0v0, Diary.0: relay [00], client [01]"],
    );
    let on_both = compare(field(5, fault), field(5, fault));
    assert_eq!(gist(&on_both), (Cause::Untracked, "Warm".into(), vec!["entity 0v0, Diary".into()]));
}

#[test]
fn a_false_claim_and_other_inputs_are_told_apart() {
    assert_found(|_| {}, Cause::NoDifference, "", &[]);
    let with_inputs = |inputs: &TickInputs<Race>, game| {
        let mut simulation = Simulation::new(game, Setup::new(2, 7, 10)).unwrap();
        simulation.step(inputs);
        Evidence::capture(&simulation, Tick(1), inputs).unwrap()
    };
    let report = compare(
        with_inputs(&dash(), Race::default()),
        with_inputs(&dash().repeat(), Race::default()),
    );
    assert!(
        report.cause == Cause::Inputs && report.findings[0].component == "retick.Inputs",
        "{report}"
    );
}

#[test]
fn a_large_world_is_narrowed_and_not_sent() {
    let (mut relay, mut to_client) = Inquiry::open(field(40_000, |_| {}), Side::Relay);
    let fault = |world: &mut World| {
        heat(world, 33_333, 1);
        world.resource_mut::<Map>().unwrap().0[29_999] = 2;
    };
    let (mut client, mut to_relay) = Inquiry::open(field(40_000, fault), Side::Client);
    let mut sent = Vec::new();
    let (ours, theirs) = loop {
        sent.push(to_relay.len());
        match (relay.receive(&to_relay).unwrap(), client.receive(&to_client).unwrap()) {
            (Step::Send(from_relay), Step::Send(from_client)) => {
                (to_client, to_relay) = (from_relay, from_client)
            }
            (Step::Done(ours), Step::Done(theirs)) => break (ours, theirs),
            _ => panic!("the ends finish together"),
        }
    };
    assert_eq!(gist(&ours), gist(&theirs));
    assert_eq!(
        gist(&ours).2,
        ["entity 33333v0, Cell.heat: relay 33333, client 1", "Map.0[29999]: relay 29999, client 2"]
    );
    assert!(
        sent.len() <= MAX_MESSAGES && sent.iter().sum::<usize>() < ours.to_bytes().len() / 20,
        "{sent:?}"
    );
    assert_eq!(client.receive(&to_client).err(), Some(InquiryError::Unexpected));
}

#[test]
fn a_hostile_message_gives_an_error_or_a_printable_report() {
    let opened = |side| Inquiry::open(race(nudged()), side);
    let (mut relay, summary) = Inquiry::open(race(Race::default()), Side::Relay);
    let Ok(Step::Send(probes)) = relay.receive(&opened(Side::Client).1) else {
        panic!("there is a second round")
    };
    for (round, at) in
        (0..summary.len()).map(|at| (0, at)).chain((512..probes.len()).map(|at| (1, at)))
    {
        let (mut messages, mut client) =
            ([summary.clone(), probes.clone()], opened(Side::Client).0);
        messages[round][at] = 0x1b;
        let done =
            messages.iter().map_while(|message| client.receive(message).ok()).find_map(|step| {
                match step {
                    Step::Done(report) => Some(*report),
                    Step::Send(_) => None,
                }
            });
        assert!(
            !done.unwrap_or_else(|| client.abandon("it broke off")).to_string().contains('\x1b')
        );
    }
    let too_long = vec![0; MAX_MESSAGE_BYTES + 1];
    assert_eq!(opened(Side::Client).0.receive(&too_long).err(), Some(InquiryError::Unexpected));
}

#[test]
fn an_abandoned_inquiry_says_why_and_can_still_be_reproduced() {
    let report = Inquiry::open(race(nudged()), Side::Client).0.abandon("the link was lost");
    let text = report.to_string();
    assert!(
        text.starts_with("desync at tick 3: relay CRC unknown")
            && text.contains("incomplete: the link was lost"),
        "{text}"
    );
    let here = report.reproduce(&Arc::new(nudged())).unwrap();
    assert_eq!(
        (report.cause, here.agrees_with_relay, here.agrees_with_client),
        (Cause::Unfinished, false, true)
    );
}

#[test]
fn builds_that_differ_come_first() {
    mod edited {
        use retick::prelude::*;
        system! { pub(super) Cheer { query! { fn cheer() { let _louder = true; } } } }
    }
    system! { Cheer { query! { fn cheer() {} } } }
    let original = Race { extra: |world| _ = world.add_system::<Cheer>(), ..Race::default() };
    let edited = Race { extra: |world| _ = world.add_system::<edited::Cheer>(), ..Race::default() };
    let text = compare(race(original.clone()), race(edited)).to_string();
    assert!(
        text.starts_with(
            "the relay's and the client's builds differ: the code of Cheer\ndesync at"
        ),
        "{text}"
    );

    let ours = Build::of(&Simulation::new(original, Setup::new(2, 0, 9)).unwrap());
    let mut theirs = ours.clone();
    (theirs.id, theirs.profile) = ("4f2a".into(), "other".into());
    assert_eq!(
        ours.differences(&theirs),
        ["build id none vs 4f2a".into(), format!("profile {} vs other", ours.profile)]
    );
}

#[test]
fn a_saved_report_opens_and_says_whom_a_build_agrees_with() {
    let report = Report::from_bytes(GOLDEN).unwrap();
    assert_eq!(gist(&report), gist(&compare(race(Race::default()), race(nudged()))));
    assert_eq!(
        (report.tick, report.system(), &*report.findings[0].field),
        (BAD_TICK, Some("Run"), "distance")
    );
    let verdict = |game| report.reproduce(&Arc::new(game)).unwrap().to_string();
    let rebalanced = Race { weather: Weather { wind: 3 }, ..Race::default() };
    assert!(verdict(rebalanced).starts_with("this build agrees with the relay on tick 3"));
    assert!(
        verdict(nudged()).contains("the client on tick 3")
            && verdict(nudged()).contains("from the relay in system Run")
    );
    let other = Race { tick_rate: 30, ..Race::default() };
    assert!(
        report
            .reproduce(&Arc::new(other))
            .unwrap_err()
            .to_string()
            .contains("the tick rate differs")
    );
    assert_eq!(report.without_state().reproduce(&Arc::new(nudged())), Err(ReproduceError::NoState));
}

#[test]
fn a_damaged_foreign_or_later_report_is_refused() {
    for at in 4..GOLDEN.len() {
        let mut flipped = GOLDEN.to_vec();
        flipped[at] ^= 1;
        assert_eq!(
            [&flipped, &GOLDEN[..at]].map(Report::from_bytes),
            [const { Err(ReportError::Damaged) }; 2]
        );
    }
    assert_eq!(Report::from_bytes(b"RTKREPLY"), Err(ReportError::NotAReport));
    let later = (*b"RTKD\x02\x00", crc32fast::hash(b"RTKD\x02\x00")).to_bytes();
    assert_eq!(Report::from_bytes(&later), Err(ReportError::NewerFormat(2)));
}
