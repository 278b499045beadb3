//! A relay's world and its clients, with no protocol between them.

use std::sync::{Arc, mpsc};

use retick::{Simulation, TickInputs};

use super::*;

pub(super) const AMPLE_BYTES_PER_SECOND: u32 = 10 << 20;
pub(super) const DATAGRAM_BYTES: usize = 1000;

pub(super) struct Relay {
    pub(super) simulation: Simulation<Stage>,
    pub(super) streamer: Streamer,
    /// What the seats do in every tick, until it is changed.
    pub(super) pads: [Pad; 2],
    clients: u64,
}

pub(super) struct Client {
    pub(super) id: u64,
    pub(super) viewer: Viewer,
    pub(super) replica: Replica<Stage>,
}

impl Relay {
    pub(super) fn new() -> Self {
        Self::with(|rules| rules)
    }

    pub(super) fn with(rules: fn(Streaming) -> Streaming) -> Self {
        let mut simulation = Simulation::new(Stage::with(rules), Setup::new(2, 7, ())).unwrap();
        let streamer = Streamer::new(&mut simulation).unwrap();
        Self { simulation, streamer, pads: Default::default(), clients: 0 }
    }

    /// Runs a tick that begins with `script`.
    pub(super) fn step<T: Send + 'static>(
        &mut self,
        script: impl FnOnce(&mut World) -> T + Send + 'static,
    ) -> T {
        let (sender, result) = mpsc::channel();
        let script: Script = Box::new(move |world| sender.send(script(world)).unwrap());
        *self.simulation.game().script.lock().unwrap() = Some(script);
        self.idle();
        result.try_recv().expect("the script has run")
    }

    pub(super) fn idle(&mut self) {
        self.run(&TickInputs::new(self.pads.map(Some).to_vec()));
    }

    pub(super) fn new_round(&mut self) {
        self.run(&TickInputs::new(Vec::new()).with_new_round(Setup::new(2, 8, ())));
    }

    fn run(&mut self, inputs: &TickInputs<Stage>) {
        self.simulation.step(inputs);
        self.streamer.observe(&mut self.simulation);
    }

    pub(super) fn tick(&self) -> Tick {
        self.simulation.tick()
    }

    pub(super) fn world(&self) -> &World {
        self.simulation.world()
    }

    /// A client in this seat, with all the bytes that it could want.
    pub(super) fn join(&mut self, seat: usize) -> Client {
        self.join_as(Viewer::of([SEATS[seat]]), AMPLE_BYTES_PER_SECOND)
    }

    pub(super) fn join_on_a_budget(&mut self, bytes_per_second: u32) -> Client {
        self.join_as(Viewer::of([SEATS[0]]), bytes_per_second)
    }

    pub(super) fn join_as(&mut self, viewer: Viewer, bytes_per_second: u32) -> Client {
        self.clients += 1;
        let first = self.streamer.open(self.clients, viewer, bytes_per_second, &self.simulation);
        Client { id: self.clients, viewer, replica: self.replica(&first).unwrap() }
    }

    pub(super) fn replica(&self, first: &[u8]) -> Result<Replica<Stage>, StreamError> {
        let game = Stage::with(self.simulation.game().rules);
        Replica::new(Simulation::builder(Arc::new(game)), first)
    }

    pub(super) fn update(&mut self, client: &Client) -> Option<Update> {
        self.streamer.update(client.id, DATAGRAM_BYTES)
    }

    /// Makes this tick's update, which never arrives.
    #[track_caller]
    pub(super) fn lose(&mut self, client: &Client) -> Vec<u8> {
        let update = self.update(client).expect("an update is due");
        assert!(!update.is_ordered, "only a datagram can be lost");
        update.bytes
    }

    /// Delivers and acknowledges this tick's update, if the budget allows one. Returns its size.
    #[track_caller]
    pub(super) fn serve(&mut self, client: &mut Client) -> Option<usize> {
        let bytes = self.update(client)?.bytes;
        assert_eq!(client.take(&bytes), [self.tick()]);
        self.streamer.acknowledge(client.id, self.tick());
        Some(bytes.len())
    }

    /// [`serve`](Self::serve), after which the view must be whole.
    #[track_caller]
    pub(super) fn sync(&mut self, client: &mut Client) -> usize {
        let bytes = self.serve(client).expect("an update is due");
        assert_eq!(client.view().contents().difference(&self.truth(client)), None);
        bytes
    }

    /// Runs a tick and [syncs](Self::sync).
    #[track_caller]
    pub(super) fn play<T: Send + 'static>(
        &mut self,
        client: &mut Client,
        script: impl FnOnce(&mut World) -> T + Send + 'static,
    ) -> T {
        let result = self.step(script);
        self.sync(client);
        result
    }

    pub(super) fn truth(&self, client: &Client) -> ViewContents {
        ViewContents::of(&self.simulation, client.viewer).unwrap()
    }
}

impl Client {
    /// Receives an update, and returns the ticks that could then be applied.
    #[track_caller]
    pub(super) fn take(&mut self, update: &[u8]) -> Vec<Tick> {
        self.replica.receive(update).unwrap();
        let applied: Vec<_> = std::iter::from_fn(|| self.replica.apply_next().unwrap()).collect();
        assert!(applied.iter().all(|applied| applied.crc == applied.relay_crc), "{applied:?}");
        applied.iter().map(|applied| applied.tick).collect()
    }

    pub(super) fn predict(&mut self, pad: Pad) {
        self.replica.predict(&TickInputs::new(vec![Some(pad), None]));
    }

    pub(super) fn view(&self) -> &StreamedView {
        self.replica.view()
    }

    pub(super) fn world(&self) -> &World {
        self.replica.simulation().world()
    }

    pub(super) fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.world().get(entity)
    }

    pub(super) fn sees(&self, entity: Entity) -> bool {
        self.world().is_alive(entity)
    }

    /// What the last update told of, in order of entity.
    pub(super) fn notices(&self) -> Vec<(Entity, ViewChangeKind)> {
        let changes = self.replica.simulation().view_changes(self.view().tick());
        let mut notices: Vec<_> = changes.iter().map(|it| (it.entity, it.kind.clone())).collect();
        notices.sort_by_key(|&(entity, _)| entity);
        notices
    }
}

pub(super) fn started(name: &str) -> ViewChangeKind {
    ViewChangeKind::Started(name.into())
}

pub(super) fn stopped(name: &str) -> ViewChangeKind {
    ViewChangeKind::Stopped(name.into())
}

pub(super) fn spawn(world: &mut World, x: i32, value: impl Component) -> Entity {
    let entity = world.spawn();
    world.set(entity, &at(x));
    world.set(entity, &value);
    entity
}

/// Puts a tag on an entity, or takes it off.
pub(super) fn mark<T: Component + Default>(world: &mut World, entity: Entity, is_on: bool) {
    if is_on {
        world.set(entity, &T::default());
    } else {
        world.remove::<T>(entity);
    }
}
