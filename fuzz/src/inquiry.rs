//! The other end of an inquiry. An input is a byte that picks the case and the side, and messages.

use retick::desync::{Evidence, Inquiry, MAX_MESSAGE_BYTES, MAX_MESSAGES, Report, Side, Step};
use retick::{Tick, TickInputs};
use retick_portable::{BotMatch, Sweep};

use crate::{SEPARATOR, after, parts, show, sweep};

const BAD_TICK: Tick = Tick(5);
const SIDES: [Side; 2] = [Side::Relay, Side::Client];

pub(crate) struct Case {
    pub(crate) relay: End,
    pub(crate) client: End,
}

pub(crate) struct End(BotMatch<Sweep>, TickInputs<Sweep>);

thread_local! {
    /// One wrong system, a wholly different world, and such a world that takes rounds to narrow.
    pub(crate) static CASES: [Case; 3] = [
        Case { relay: End::new(None, 2), client: End::new(Some(BAD_TICK), 2) },
        Case { relay: End::new(None, 2), client: End::new(None, 5) },
        Case { relay: End::new(None, 2990), client: End::new(None, 3000) },
    ];
}

impl End {
    fn new(slips_at: Option<Tick>, crowd: u16) -> Self {
        let game = Sweep { slips_at, ..Sweep::default() };
        let mut played = after(BAD_TICK.0 - 1, sweep(game, 1, crowd));
        let inputs = played.step();
        Self(played, inputs)
    }

    pub(crate) fn evidence(&self) -> Evidence<Sweep> {
        Evidence::capture(self.0.simulation(), BAD_TICK, &self.1).expect("the tick has just run")
    }
}

fn open(choice: u8) -> (Inquiry<Sweep>, Vec<u8>) {
    let side = SIDES[usize::from(choice % 2)];
    CASES.with(|cases| {
        let case = &cases[usize::from(choice / 2) % cases.len()];
        let end = if side == Side::Relay { &case.relay } else { &case.client };
        Inquiry::open(end.evidence(), side)
    })
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |choice: u8| {
        let ((mut ours, mut sent), (mut theirs, first)) = (open(choice), open(choice ^ 1));
        let mut received = vec![first];
        while let Ok(Step::Send(answer)) = theirs.receive(&sent)
            && let Ok(Step::Send(next)) = ours.receive(&received[received.len() - 1])
        {
            received.push(answer);
            sent = next;
        }
        let seed = [vec![choice], received.join(SEPARATOR)].concat();
        assert!(run(&seed).is_some_and(|report| !report.findings.is_empty()), "a seed fails");
        seed
    };
    let seeds: Vec<_> = (0..6).map(seed).collect();
    assert!(seeds.iter().any(|seed| parts(seed).len() > 2), "no seed takes a round of narrowing");
    seeds
}

pub fn run(bytes: &[u8]) -> Option<Report> {
    let (&choice, messages) = bytes.split_first()?;
    let (mut inquiry, _) = open(choice);
    let (mut sent, mut finished) = (1, None);
    for message in parts(messages) {
        match inquiry.receive(message) {
            Ok(Step::Send(answer)) => {
                sent += 1;
                assert!(sent <= MAX_MESSAGES && answer.len() <= MAX_MESSAGE_BYTES);
            }
            Ok(Step::Done(report)) => finished = Some(*report),
            Err(error) => show(error),
        }
    }
    let report = finished.unwrap_or_else(|| inquiry.abandon("the other end fell silent"));
    show(&report);
    assert_eq!(Report::from_bytes(&report.to_bytes()).as_ref(), Ok(&report));
    Some(report)
}
