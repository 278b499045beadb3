use rollback_ecs::{CHECKSUM_VERSION, Contents, DecodeError, Entity, State, SystemInfo};

use super::narrowing::{MAX_ROUNDS, MAX_ROWS_BYTES, Narrowing, Probe};
use super::rerun::{Rerun, Trace};
use super::verdict::{MAX_COMPARED_TYPES, Moment, Summary, Verdict, judge};
use super::{Cause, Evidence, Finding, MAX_FINDINGS, Party, Report, Side};
use crate::Game;
use crate::text::printable;

/// The longest message of an [`Inquiry`].
pub const MAX_MESSAGE_BYTES: usize = 192 * 1024;
/// The most messages that one end of an [`Inquiry`] sends. A small world takes two.
pub const MAX_MESSAGES: usize = 1 + MAX_ROUNDS;

const _: () = assert!(MAX_COMPARED_TYPES * (MAX_ROWS_BYTES + 1024) < MAX_MESSAGE_BYTES);

/// Why a message of the other end was refused. [`Inquiry::abandon`] still gives a report.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InquiryError {
    /// It does not decode.
    #[error("its message is malformed: {0}")]
    Malformed(#[from] DecodeError),
    /// It is too long, is about another tick or game, or comes after the end.
    #[error("its message does not belong to this inquiry")]
    Unexpected,
}

/// What to do after a message.
#[derive(Debug)]
pub enum Step {
    /// Send this, and wait for the other end's next message.
    Send(Vec<u8>),
    /// The inquiry is over.
    Done(Box<Report>),
}

/// One end's part in explaining a desync. The ends are alike: each sends its first message, and
/// answers each one of the other's. The messages must arrive in order.
pub struct Inquiry<G: Game> {
    side: Side,
    summary: Summary,
    /// Complete but for what the other end has yet to say.
    report: Report,
    /// `None` if the copy does not load, as when a serde field does not decode to what it was.
    rerun: Option<Rerun<G>>,
    /// The state that is compared.
    contents: Contents,
    phase: Phase,
}

enum Phase {
    Opened,
    Narrowing { verdict: Verdict, searches: Vec<Narrowing>, sent: Vec<Probe> },
    Over,
}

impl<G: Game> Inquiry<G> {
    /// Returns the first message. It loads the copy, hashes all of it, and runs the tick four times;
    /// the answers can take up to nine more runs.
    pub fn open(evidence: Evidence<G>, side: Side) -> (Self, Vec<u8>) {
        let Evidence { game, build, crc, inputs, before, after, untracked } = evidence;
        let inputs_bytes = inputs.to_bytes();
        let loaded = Rerun::new(game, &before, inputs);
        let note =
            loaded.as_ref().err().map(|error| printable(&error.to_string())).unwrap_or_default();
        let mut rerun = loaded.ok();
        let schema = rerun.as_ref().map_or(&[][..], |rerun| rerun.simulation.identity().schema());
        let sums_after = schema.iter().map(|entry| after.type_sum(&entry.name)).collect();
        let sums_before =
            rerun.as_ref().map(|rerun| rerun.simulation.world().type_sums()).unwrap_or_default();
        let trace = rerun.as_mut().map_or_else(Trace::default, Rerun::trace);
        let stage_crcs = trace.stages.iter().map(|stage| stage.crc).collect();
        let party =
            Party { build: Some(build), crc: Some(crc), state_crc: after.checksum(), stage_crcs };
        let summary = Summary {
            tick: after.tick(),
            party: party.clone(),
            inputs_crc: crc32fast::hash(&inputs_bytes),
            sums_before,
            sums_after,
            untracked: untracked.map(|untracked| (untracked.type_name, untracked.entity)),
            trace,
        };
        let (relay, client) = side.arrange(party, Party::UNKNOWN);
        let report = Report {
            game: G::NAME.to_owned(),
            tick: after.tick(),
            relay,
            client,
            saved_by: side,
            cause: Cause::Unfinished,
            systems: Vec::new(),
            findings: Vec::new(),
            note,
            checksum_version: CHECKSUM_VERSION,
            before,
            inputs: inputs_bytes,
        };
        let message = summary.to_bytes();
        (Self { side, summary, report, rerun, contents: after, phase: Phase::Opened }, message)
    }

    /// Takes the other end's next message.
    pub fn receive(&mut self, message: &[u8]) -> Result<Step, InquiryError> {
        if message.len() > MAX_MESSAGE_BYTES {
            return Err(InquiryError::Unexpected);
        }
        match &mut self.phase {
            Phase::Over => return Err(InquiryError::Unexpected),
            Phase::Opened => self.meet(Summary::from_bytes(message)?)?,
            Phase::Narrowing { searches, sent, .. } => {
                let received = Vec::<Probe>::from_bytes(message)?;
                if received.len() != sent.len() {
                    return Err(InquiryError::Unexpected);
                }
                let open = searches.iter_mut().filter(|search| search.findings.is_none());
                for (search, (ours, theirs)) in open.zip(sent.iter().zip(&received)) {
                    let (relay, client) = self.side.arrange(ours, theirs);
                    search.advance(relay, client);
                }
            }
        }
        if let Phase::Narrowing { searches, sent, .. } = &mut self.phase {
            let open = searches.iter().filter(|search| search.findings.is_none());
            *sent = open.map(|search| search.probe(&self.contents)).collect();
            if !sent.is_empty() {
                return Ok(Step::Send(sent.to_bytes()));
            }
        }
        self.conclude();
        Ok(Step::Done(Box::new(self.report.clone())))
    }

    /// Ends early, with what is known so far and the `reason`.
    pub fn abandon(mut self, reason: impl std::fmt::Display) -> Report {
        if matches!(self.phase, Phase::Opened) && self.rerun.is_some() {
            // An unsteady system or an untracked write shows on one end alone.
            self.begin_narrowing(&self.summary.clone());
        }
        self.conclude();
        if self.report.cause == Cause::NoDifference {
            self.report.cause = Cause::Unfinished;
        }
        Report { note: printable(&reason.to_string()), ..self.report }
    }

    fn meet(&mut self, theirs: Summary) -> Result<(), InquiryError> {
        let shape = |summary: &Summary| {
            (summary.sums_before.len(), summary.sums_after.len(), summary.trace.stages.len())
        };
        let both_reran = self.rerun.is_some() && !theirs.trace.stages.is_empty();
        if theirs.tick != self.summary.tick || both_reran && shape(&theirs) != shape(&self.summary)
        {
            return Err(InquiryError::Unexpected);
        }
        if both_reran {
            self.begin_narrowing(&theirs);
        } else if self.report.note.is_empty() {
            self.report.note = "the other end's copy of the tick does not load".to_owned();
        }
        (self.report.relay, self.report.client) =
            self.side.arrange(self.summary.party.clone(), theirs.party);
        Ok(())
    }

    fn begin_narrowing(&mut self, theirs: &Summary) {
        let Some(rerun) = &mut self.rerun else { return };
        let (relay, client) = self.side.arrange(&self.summary, theirs);
        let schema = rerun.simulation.identity().schema();
        let verdict = judge(schema, relay, client);
        let searches =
            verdict.types.iter().map(|place| Narrowing::new(schema[*place].clone())).collect();
        let earlier = match verdict.moment {
            Moment::Before => Some(rerun.contents_before()),
            Moment::Stage(stage) => {
                rerun.contents_after(stage, self.summary.trace.stages[stage].crc)
            }
            Moment::After => None,
        };
        if let Some(earlier) = earlier {
            self.contents = earlier;
        }
        self.phase = Phase::Narrowing { verdict, searches, sent: Vec::new() };
    }

    fn conclude(&mut self) {
        let phase = std::mem::replace(&mut self.phase, Phase::Over);
        let (Phase::Narrowing { verdict, searches, .. }, Some(rerun)) = (phase, &mut self.rerun)
        else {
            return;
        };
        let mut findings = share_out(searches.into_iter().map(Narrowing::into_findings).collect());
        if let Some((name, entity)) = &verdict.untracked
            && findings.iter().all(|finding| finding.component != *name)
        {
            findings.insert(0, Finding::whole(&printable(name), *entity));
            findings.truncate(MAX_FINDINGS);
        }
        let value = findings.first().map(|finding| (finding.component.as_str(), finding.entity));
        self.report.systems = blame(rerun, &verdict, value);
        (self.report.cause, self.report.findings) = (verdict.cause, findings);
    }
}

/// Leaves each type room for some of its findings.
fn share_out(by_type: Vec<Vec<Finding>>) -> Vec<Finding> {
    let share = MAX_FINDINGS / by_type.len().max(1);
    by_type.into_iter().flat_map(|findings| findings.into_iter().take(share)).collect()
}

/// The system that was caught, or else those that could have touched `value`.
fn blame<G: Game>(
    rerun: &mut Rerun<G>,
    verdict: &Verdict,
    value: Option<(&str, Option<Entity>)>,
) -> Vec<String> {
    let declared = |rerun: &Rerun<G>, suspect: &dyn Fn(&SystemInfo) -> bool| {
        let systems = rerun.simulation.systems();
        (0..systems.len()).filter(|place| suspect(&systems[*place])).collect::<Vec<usize>>()
    };
    let lists = |list: &[String], name: &str| list.iter().any(|listed| listed == name);
    let places = match (verdict.cause, verdict.stage, value) {
        (_, Some(stage), _) => stage.checked_sub(1).into_iter().collect(),
        (Cause::Untracked, _, Some((name, _))) => {
            declared(rerun, &|system| lists(&system.reads, name))
        }
        (Cause::NotRepeated, _, Some((name, entity))) => match rerun.writers(name, entity) {
            writers if writers.is_empty() => declared(rerun, &|system| {
                lists(&system.writes, name) || lists(&system.edits, name) || system.edits_anything
            }),
            writers => writers,
        },
        _ => Vec::new(),
    };
    let systems = rerun.simulation.systems();
    places.into_iter().filter_map(|place| Some(systems.get(place)?.name.to_owned())).collect()
}

/// Holds both ends of an inquiry in this process, and returns the client's report.
pub fn compare<R: Game, C: Game>(relay: Evidence<R>, client: Evidence<C>) -> Report {
    let (mut relay, mut to_client) = Inquiry::open(relay, Side::Relay);
    let (mut client, mut to_relay) = Inquiry::open(client, Side::Client);
    loop {
        match (relay.receive(&to_relay), client.receive(&to_client)) {
            (_, Ok(Step::Done(report))) => return *report,
            (Ok(Step::Send(from_relay)), Ok(Step::Send(from_client))) => {
                (to_client, to_relay) = (from_relay, from_client)
            }
            _ => return client.abandon("the two copies are not of one tick of one game"),
        }
    }
}
