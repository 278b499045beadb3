//! Who is in a room, on what machine, and how it went for them.

use retick::desync::Report;
use retick::ecs::State;
use retick::{Build, Seat};

use crate::close::one_line;
use crate::limits::{MAX_LABEL_BYTES, MAX_REASON_BYTES, MAX_ROSTER_MEMBERS, MAX_ROSTER_PART_BYTES};
use crate::wire::{Malformed, RosterHead, RosterLine, RosterUpdate, WireMachine};
use crate::{Checkpoint, Mode, Name};

/// A room's list of members, for clients that ask with
/// [`ClientOptions::roster`](crate::ClientOptions::roster). All of its text is safe to print.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Roster {
    /// The machine that the relay runs on.
    pub relay: Machine,
    /// How many players the room wants, not counting bots.
    pub seats: u8,
    /// Everyone who has been admitted, this client too, in order of arrival. Once the list is full,
    /// a newcomer takes the place of one who has gone.
    pub members: Vec<Member>,
}

impl Roster {
    /// Whether every player, and every spectator that asked for the roster, has finished or gone.
    pub fn is_settled(&self) -> bool {
        let takes_part = |member: &&Member| member.seat.is_some() || member.machine.is_some();
        self.members.iter().filter(takes_part).all(|m| m.finished.is_some() || !m.present)
    }
}

/// A computer, and the build of the game that runs on it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Machine {
    /// What its owner calls it, such as its host name. It may be empty.
    pub label: String,
    /// Its platform and build.
    pub build: Build,
}

/// One line of a [`Roster`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// The player's name.
    pub name: Name,
    /// Its machine, if it asked for the roster too. It follows a round trip after the arrival.
    pub machine: Option<Machine>,
    /// Its first local player's seat, or `None` for a spectator.
    pub seat: Option<Seat>,
    /// Whether it simulates or is streamed. A streamed member's CRC is of its own view, so it
    /// cannot be compared with anyone else's.
    pub mode: Mode,
    /// Whether it is connected.
    pub present: bool,
    /// Whether it has gone, and the match had started by then.
    pub left_after_start: bool,
    /// The last tick that it checked and its own CRC of it, once it has finished. Its desyncs and
    /// its report are final from then on. In a stream-only room the CRC is withheld, and reads 0.
    pub finished: Option<Checkpoint>,
    /// The relay's CRC of the tick at which it finished. A streamed member has none.
    pub relay_crc: Option<u32>,
    /// How many ticks it compared with the relay, once it has finished. Those that it skipped by
    /// coming late or by loading a snapshot are not among them. In a stream-only room it is
    /// withheld, and reads 0.
    pub checked_ticks: u64,
    /// How many desyncs it has had.
    pub desyncs: u64,
    /// The relay's first report on it, without state.
    pub report: Option<Report>,
}

impl Roster {
    /// Brings `roster` up to date with what the relay sent.
    pub(crate) fn apply(roster: &mut Option<Self>, update: RosterUpdate) -> Result<(), Malformed> {
        if let Some(RosterHead { relay, seats }) = update.head {
            *roster = Some(Self { relay: relay.into(), seats, members: Vec::new() });
        }
        let Self { members, .. } = roster.as_mut().ok_or(Malformed("the roster has no head"))?;
        for (place, line) in update.lines {
            let (place, member) = (usize::from(place), Member::try_from(line)?);
            if place < members.len() {
                members[place] = member;
            } else if place == members.len() && place < MAX_ROSTER_MEMBERS {
                members.push(member);
            } else {
                return Err(Malformed("a line lies beyond the end of the roster"));
            }
        }
        Ok(())
    }
}

impl From<WireMachine> for Machine {
    fn from(WireMachine { label, mut build }: WireMachine) -> Self {
        scrub_build(&mut build);
        Self { label: one_line(&label, MAX_LABEL_BYTES), build }
    }
}

impl TryFrom<RosterLine> for Member {
    type Error = Malformed;

    fn try_from(line: RosterLine) -> Result<Self, Malformed> {
        let mut report = line.report.filter(fits_roster);
        report.iter_mut().for_each(scrub_report);
        Ok(Self {
            name: Name::new(&line.name).map_err(|_| Malformed("the roster has an invalid name"))?,
            machine: line.machine.filter(fits_roster).map(Machine::from),
            seat: line.seat,
            mode: line.mode,
            present: line.present,
            left_after_start: line.left_after_start,
            finished: line.finished.map(|(tick, crc)| Checkpoint { tick, crc }),
            relay_crc: line.relay_crc,
            checked_ticks: line.checked_ticks,
            desyncs: line.desyncs,
            report,
        })
    }
}

pub(crate) fn fits_roster(part: &impl State) -> bool {
    part.to_bytes().len() <= MAX_ROSTER_PART_BYTES
}

/// A report's `Display` is safe whatever a peer sent. This makes its fields safe too.
pub(crate) fn scrub_report(report: &mut Report) {
    report.relay.build.iter_mut().chain(&mut report.client.build).for_each(scrub_build);
    [&mut report.game, &mut report.note].into_iter().chain(&mut report.systems).for_each(scrub);
    for finding in &mut report.findings {
        let values = finding.relay.iter_mut().chain(&mut finding.client);
        values.chain([&mut finding.component, &mut finding.field]).for_each(scrub);
    }
}

fn scrub_build(build: &mut Build) {
    let Build { os, arch, target, profile, compiler, retick, id, .. } = build;
    [os, arch, target, profile, compiler, retick, id].into_iter().for_each(scrub);
}

fn scrub(text: &mut String) {
    *text = one_line(text, MAX_REASON_BYTES);
}
