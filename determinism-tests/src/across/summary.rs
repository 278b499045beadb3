//! Who agrees with whom. Every machine works it out from the relay's roster, so all say the same.

use std::path::PathBuf;

use retick::desync::Report;
use retick::{Build, Game, Tick};
use retick_connection::{Connection, Member, Roster, Status};

/// The result of [`Across`](super::Across). It prints as the table, the reports and a conclusion.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AcrossSummary {
    /// The relay, and then each machine in order of arrival.
    pub machines: Vec<MachineResult>,
    /// Places in `machines`, grouped by who agrees with whom, the relay's group first. Machines that
    /// left the relay's path together are known to agree up to that tick, where they were healed.
    pub groups: Vec<Vec<usize>>,
    /// How many machines never arrived.
    pub missing: usize,
    /// The last tick and the relay's CRC of it, if any machine got there.
    pub end: Option<(Tick, u32)>,
    /// Why this machine lost the relay, if it did.
    pub failure: Option<String>,
}

/// One line of an [`AcrossSummary`]'s table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MachineResult {
    /// Its host name or its chosen name, made unique.
    pub name: String,
    /// Its platform and build, unless it came as an ordinary player.
    pub build: Option<Build>,
    /// How it went.
    pub verdict: MachineVerdict,
    /// The report of its first desync.
    pub report: Option<Report>,
    /// That report's file, if it was saved on this machine.
    pub report_path: Option<PathBuf>,
}

/// What the match showed of one machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MachineVerdict {
    /// It agrees with the relay to the end. For the relay: some machine does.
    Agrees,
    /// It parted from the relay, at this tick if that is known. For the relay: it is the odd one out.
    Differs(Option<Tick>),
    /// It had no desync, but skipped some ticks by coming late or falling behind.
    #[non_exhaustive]
    Incomplete {
        /// How many ticks it compared with the relay.
        checked: u64,
        /// How many the match had.
        ticks: u64,
    },
    /// Only for the relay: no machine agrees with it to the end, yet it is not the odd one out.
    Undecided,
    /// It was still there when this machine stopped waiting.
    Unfinished,
    /// It left, or lost the relay, before the end.
    Left,
}

impl AcrossSummary {
    /// Whether everyone came, checked every tick, and had no desync.
    pub fn all_agree(&self) -> bool {
        self.missing == 0 && self.machines.iter().all(|it| it.verdict == MachineVerdict::Agrees)
    }

    /// Whether anyone had a desync.
    pub fn any_differs(&self) -> bool {
        self.machines.iter().any(|it| matches!(it.verdict, MachineVerdict::Differs(_)))
    }

    /// The one machine, or the relay, that stands alone against two or more that all agree.
    pub fn odd_one_out(&self) -> Option<&MachineResult> {
        let [first, second] = &self.groups[..] else { return None };
        match (&first[..], &second[..]) {
            (&[odd], [_, _, ..]) | ([_, _, ..], &[odd]) => Some(&self.machines[odd]),
            _ => None,
        }
    }

    pub(super) fn of<G: Game>(roster: &Roster, connection: &Connection<G>) -> Self {
        let mut machines = vec![MachineResult {
            name: "relay".to_owned(),
            build: Some(roster.relay.build.clone()),
            verdict: MachineVerdict::Unfinished,
            report: None,
            report_path: None,
        }];
        for member in arrivals(roster) {
            let mut machine = MachineResult::of(member, unique(label_of(member), &machines));
            if member.name == *connection.name() {
                machine.add_own_knowledge(connection);
            }
            machines.push(machine);
        }
        let end = |member: &Member| Some((member.finished?.tick, member.relay_crc?));
        let mut agreement = Self {
            groups: groups(&machines),
            missing: usize::from(roster.seats).saturating_sub(machines.len() - 1),
            end: arrivals(roster).filter_map(end).max(),
            failure: matches!(connection.status(), Status::Failed(_))
                .then(|| connection.status().to_string()),
            machines,
        };
        agreement.machines[0].verdict = agreement.relay_verdict();
        agreement
    }

    fn relay_verdict(&self) -> MachineVerdict {
        use MachineVerdict::{Agrees, Differs, Incomplete, Undecided, Unfinished};
        let mut verdicts = self.machines[1..].iter().map(|machine| machine.verdict);
        match &self.groups[..] {
            [own, ..] if own.len() > 1 => Agrees,
            // The others all parted from it at one tick.
            [_, others] if others.len() > 1 => self.machines[others[0]].verdict,
            _ if verdicts.any(|it| matches!(it, Differs(_) | Incomplete { .. })) => Undecided,
            _ => Unfinished,
        }
    }
}

impl MachineResult {
    fn of(member: &Member, name: String) -> Self {
        let report = member.report.clone();
        let verdict = match member.finished {
            _ if member.desyncs > 0 => MachineVerdict::Differs(report.as_ref().map(|it| it.tick)),
            Some(end) if member.relay_crc.is_some_and(|crc| crc != end.crc) => {
                MachineVerdict::Differs(Some(end.tick))
            }
            Some(end) if member.checked_ticks < end.tick.0 => {
                MachineVerdict::Incomplete { checked: member.checked_ticks, ticks: end.tick.0 }
            }
            Some(_) if member.relay_crc.is_some() => MachineVerdict::Agrees,
            None if !member.present => MachineVerdict::Left,
            _ => MachineVerdict::Unfinished,
        };
        let build = member.machine.as_ref().map(|machine| machine.build.clone());
        Self { name, build, verdict, report, report_path: None }
    }

    /// The roster can lack the last news, if the link was lost.
    fn add_own_knowledge<G: Game>(&mut self, connection: &Connection<G>) {
        if let Some(saved) = connection.reports().first() {
            let report = self.report.get_or_insert_with(|| saved.report.without_state());
            self.report_path = saved.path.clone().filter(|_| report.tick == saved.report.tick);
        }
        if connection.stats().desyncs > 0 {
            self.verdict = MachineVerdict::Differs(self.report.as_ref().map(|it| it.tick));
        }
    }

    /// Equal for machines that left the relay's path at one tick, for one state.
    fn parting(&self) -> Option<(Tick, u32)> {
        let report = self.report.as_ref().filter(|it| it.client.crc != it.relay.crc)?;
        Some((report.tick, report.client.crc?))
    }
}

/// The players, without those who left before the start and whose seat another took.
pub(super) fn arrivals(roster: &Roster) -> impl Iterator<Item = &Member> {
    let counts = |member: &Member| member.present || member.left_after_start;
    roster.members.iter().enumerate().filter_map(move |(place, member)| {
        let takes_over = |(other_place, other): (usize, &Member)| {
            other.seat == member.seat && (counts(other) || other_place > place)
        };
        let is_replaced = !counts(member) && roster.members.iter().enumerate().any(takes_over);
        (member.seat.is_some() && !is_replaced).then_some(member)
    })
}

pub(super) fn label_of(member: &Member) -> &str {
    let label = member.machine.as_ref().map(|machine| machine.label.as_str());
    label.filter(|label| !label.is_empty()).unwrap_or(member.name.as_str())
}

fn unique(label: &str, earlier: &[MachineResult]) -> String {
    let (mut name, mut number) = (label.to_owned(), 1);
    while earlier.iter().any(|machine| machine.name == name) {
        number += 1;
        name = format!("{label}#{number}");
    }
    name
}

fn groups(machines: &[MachineResult]) -> Vec<Vec<usize>> {
    let mut groups = vec![vec![0]];
    for (place, machine) in machines.iter().enumerate().skip(1) {
        let parted_alike = |group: &&mut Vec<usize>| {
            machine.parting().is_some() && machines[group[0]].parting() == machine.parting()
        };
        match machine.verdict {
            MachineVerdict::Agrees => groups[0].push(place),
            MachineVerdict::Differs(_) => match groups.iter_mut().find(parted_alike) {
                Some(group) => group.push(place),
                None => groups.push(vec![place]),
            },
            _ => {}
        }
    }
    groups
}
