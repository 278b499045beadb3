//! Two apps that keep a checksum of Bevy's own world, with faults planted in one.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use retick::Tick;
use retick_bridge::{
    AppChecksumPlugin, AppChecksums, ChecksumApp, ChecksumComparison, ChecksumError, ChecksumKey,
    ChecksumRecord, DifferenceKind,
};
use serde::Serialize;

const STEP: Duration = Duration::from_millis(10);

#[derive(Component, Serialize)]
struct Height(u32);

#[derive(Component, Serialize)]
struct Wet;

#[derive(Component)]
struct Unregistered;

fn grow(mut heights: Query<&mut Height>) {
    heights.iter_mut().for_each(|mut height| height.0 += 1);
}

fn bare(plugin: AppChecksumPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin)).insert_resource(Time::<Fixed>::from_duration(STEP));
    // The first frame takes no time.
    app.add_systems(FixedUpdate, grow).update();
    app
}

fn garden() -> App {
    let mut app = bare(AppChecksumPlugin::fixed_timestep());
    app.checksum::<Height>("Height").checksum::<Wet>("Wet");
    app.world_mut().spawn((ChecksumKey::new("fern"), Height(1), Wet));
    app.world_mut().spawn((ChecksumKey::new("oak"), Height(20)));
    app
}

fn run(app: &mut App, frames: u32, frame: Duration) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    (0..frames).for_each(|_| app.update());
}

fn checksums(app: &App) -> &AppChecksums {
    app.world().resource()
}

fn plant(world: &mut World, key: &str) -> Entity {
    let mut plants = world.query::<(Entity, &ChecksumKey)>();
    plants.iter(world).find(|(_, found)| found.as_str() == key).unwrap().0
}

/// How an app that suffers `fault` before tick 6 differs from a sound one.
fn difference(fault: impl FnOnce(&mut World)) -> (String, DifferenceKind) {
    let (mut sound, mut faulty) = (garden(), garden());
    run(&mut sound, 2, STEP * 5);
    run(&mut faulty, 5, STEP);
    fault(faulty.world_mut());
    run(&mut faulty, 5, STEP);

    let (ours, theirs) = (checksums(&faulty), checksums(&sound));
    let agree = |tick| ours.at(Tick(tick)).unwrap().crc() == theirs.at(Tick(tick)).unwrap().crc();
    assert!(agree(5) && !agree(6));
    match ours.compare(theirs.records().rev()) {
        ChecksumComparison::Different(found) => (found.to_string(), found.kind),
        other => panic!("the fault was missed: {other:?}"),
    }
}

#[test]
fn frame_rate_and_the_order_of_spawning_and_registering_raise_no_alarm() {
    let mut first = garden();
    let mut second = bare(AppChecksumPlugin::fixed_timestep());
    second.checksum::<Wet>("Wet").checksum::<Height>("Height");
    second.world_mut().spawn(Height(99));
    second.world_mut().spawn((ChecksumKey::new("oak"), Height(20), Unregistered));
    second.world_mut().spawn((Wet, Height(1))).insert(ChecksumKey::new("fern"));
    run(&mut first, 100, Duration::from_millis(3));
    run(&mut second, 4, Duration::from_millis(75));

    let (first, second) = (checksums(&first), checksums(&second));
    assert_eq!(first.compare(second.records()), ChecksumComparison::Equal { ticks: 30 });
    assert!(first.records().eq(second.records()));
    assert_ne!(first.at(Tick(29)).unwrap().crc(), first.latest().unwrap().crc());
}

#[test]
fn a_changed_missing_or_extra_component_is_named() {
    let changed = difference(|world| {
        let oak = plant(world, "oak");
        world.get_mut::<Height>(oak).unwrap().0 += 1;
    });
    assert_eq!(changed, ("tick 6: Height of \"oak\" differs".into(), DifferenceKind::Changed));

    let (text, kind) = difference(|world| {
        let fern = plant(world, "fern");
        world.entity_mut(fern).remove::<Wet>();
    });
    assert_eq!(text, "tick 6: Wet of \"fern\" exists only in the other app");
    assert_eq!(kind, DifferenceKind::Missing);

    let extra = difference(|world| {
        let oak = plant(world, "oak");
        world.entity_mut(oak).insert(Wet);
    });
    assert_eq!(extra.0, "tick 6: Wet of \"oak\" exists only in this app");
}

#[test]
fn a_missing_or_extra_entity_is_named_even_if_it_has_no_values() {
    let missing = difference(|world| {
        let oak = plant(world, "oak");
        world.despawn(oak);
    });
    assert_eq!(missing.0, "tick 6: \"oak\" exists only in the other app");
    let extra = difference(|world| _ = world.spawn(ChecksumKey::new(7)));
    assert_eq!(extra, ("tick 6: \"7\" exists only in this app".into(), DifferenceKind::Extra));
}

#[test]
fn values_that_change_places_change_the_crc() {
    let swapped = difference(|world| {
        let plants = [plant(world, "fern"), plant(world, "oak")];
        let mut heights = world.query::<&mut Height>();
        let [mut fern, mut oak] = heights.get_many_mut(world, plants).unwrap();
        std::mem::swap(&mut fern.0, &mut oak.0);
    });
    assert_eq!(swapped.0, "tick 6: Height of \"fern\" differs");
}

#[test]
fn the_crc_follows_the_last_command_of_its_tick() {
    let (mut late, mut early) = (garden(), garden());
    late.add_systems(
        FixedLast,
        (|mut it: Commands| _ = it.spawn(ChecksumKey::new(1))).run_if(run_once),
    );
    early.world_mut().spawn(ChecksumKey::new(1));
    run(&mut late, 1, STEP);
    run(&mut early, 1, STEP);
    let comparison = checksums(&late).compare(checksums(&early).records());
    assert_eq!(comparison, ChecksumComparison::Equal { ticks: 1 });
}

#[test]
fn a_type_is_known_by_its_registered_name_alone() {
    #[derive(Component, Serialize)]
    struct Damp;

    let crc = |name| {
        let mut app = bare(AppChecksumPlugin::fixed_timestep());
        app.checksum::<Damp>(name).checksum::<Height>("Height");
        app.world_mut().spawn((ChecksumKey::new("fern"), Height(1), Damp));
        app.world_mut().spawn((ChecksumKey::new("oak"), Height(20)));
        run(&mut app, 1, STEP);
        checksums(&app).latest().unwrap().crc()
    };
    let mut usual = garden();
    run(&mut usual, 1, STEP);
    assert_eq!(crc("Wet"), checksums(&usual).latest().unwrap().crc());
    assert_ne!(crc("Damp"), crc("Wet"));
}

#[test]
#[should_panic(expected = "share the checksum name \"Height\"")]
fn two_types_cannot_share_a_name() {
    App::new().checksum::<Height>("Height").checksum::<Wet>("Height");
}

fn errors(app: &mut App) -> Vec<String> {
    let mut messages = app.world_mut().resource_mut::<Messages<ChecksumError>>();
    messages.drain().map(|error| error.to_string()).collect()
}

#[test]
fn a_duplicate_key_is_an_error_for_as_long_as_it_lasts() {
    let mut app = garden();
    let twin = app.world_mut().spawn(ChecksumKey::new("oak")).id();
    run(&mut app, 1, STEP);
    let expected = "no checksum for tick 1: more than one entity has the key \"oak\"";
    assert_eq!(errors(&mut app), [expected]);

    app.world_mut().despawn(twin);
    run(&mut app, 1, STEP);
    assert!(errors(&mut app).is_empty());
    assert!(checksums(&app).records().map(ChecksumRecord::tick).eq([Tick(2)]));
}

#[test]
fn a_value_that_cannot_be_encoded_is_an_error_that_names_it() {
    #[derive(Component, Serialize, Default)]
    struct Tags {
        #[serde(flatten)]
        all: BTreeMap<String, u8>,
    }

    let mut app = garden();
    app.checksum::<Tags>("Tags").world_mut().spawn((ChecksumKey::new("rose"), Tags::default()));
    run(&mut app, 1, STEP);
    let error = errors(&mut app).remove(0);
    assert!(error.contains("Tags of \"rose\" cannot be encoded") && error.contains("flatten"));
    assert!(checksums(&app).latest().is_none());
}

#[test]
fn the_history_is_bounded_and_no_overlap_is_no_agreement() {
    let mut ahead = bare(AppChecksumPlugin::fixed_timestep().history_ticks(3));
    let mut behind = bare(AppChecksumPlugin::fixed_timestep());
    run(&mut ahead, 10, STEP);
    run(&mut behind, 7, STEP);
    assert!(checksums(&ahead).records().map(|record| record.tick().0).eq(8..=10));
    let comparison = checksums(&ahead).compare(checksums(&behind).records());
    assert_eq!(comparison, ChecksumComparison::NoCommonTick);
}

#[test]
fn records_travel_as_bytes_and_another_format_is_refused() {
    let (mut here, mut there) = (garden(), garden());
    run(&mut here, 3, STEP);
    run(&mut there, 3, STEP);
    let (ours, theirs) = (checksums(&here), checksums(&there));

    let mut bytes = postcard::to_allocvec(&theirs.records().collect::<Vec<_>>()).unwrap();
    let received: Vec<ChecksumRecord> = postcard::from_bytes(&bytes).unwrap();
    match ours.compare(&received) {
        ChecksumComparison::Equal { ticks } => assert_eq!(ticks, 3),
        ChecksumComparison::Different(difference) => panic!("{difference}"),
        ChecksumComparison::NoCommonTick => panic!("the records are too far apart"),
    }

    // The first record's version follows the list's length.
    bytes[1] += 1;
    assert!(postcard::from_bytes::<Vec<ChecksumRecord>>(&bytes).is_err());
}

#[test]
fn a_released_record_agrees_with_todays_and_is_written_the_same() {
    const SAMPLE: &[u8] = include_bytes!("../../../format-samples/checksum-record-v1.postcard");
    let record: ChecksumRecord = postcard::from_bytes(SAMPLE).unwrap();
    assert_eq!((record.tick(), record.crc()), (Tick(3), 0xf58f_56bc));
    let mut app = garden();
    run(&mut app, 3, STEP);
    let todays = checksums(&app).at(Tick(3)).unwrap();
    assert_eq!(*todays, record);
    assert_eq!(postcard::to_allocvec(todays).unwrap(), SAMPLE);
}
