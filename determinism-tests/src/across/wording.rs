//! How an agreement reads, as text and as JSON.

use std::fmt;

use retick::Build;
use retick_connection::cli::ReportSummary;
use serde_json::{Value, json};

use super::{AcrossSummary, MachineResult, MachineVerdict};

impl fmt::Display for AcrossSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_table(f)?;
        for machine in &self.machines[1..] {
            let builds = self.machines[0].build.as_ref().zip(machine.build.as_ref());
            let differences = builds.map(|(relay, own)| relay.differences(own)).unwrap_or_default();
            if let Some(report) = machine.summary() {
                writeln!(f, "\nThe report on {}:\n{report}", machine.name)?;
            } else if let Some(code) = differences.iter().find(|it| it.starts_with("the code")) {
                // The one difference between builds that the table cannot show.
                writeln!(f, "\n{} and the relay differ in {code}.", machine.name)?;
            }
        }
        write!(f, "\n{}", self.conclusions().join("\n"))
    }
}

impl AcrossSummary {
    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![["machine", "OS", "CPU", "build", "verdict"].map(str::to_owned)];
        rows.extend(self.machines.iter().enumerate().map(|(place, machine)| {
            let [os, cpu, build] = match &machine.build {
                Some(build) => [build.os.clone(), build.arch.clone(), describe(build)],
                None => ["unknown"; 3].map(str::to_owned),
            };
            [machine.name.clone(), os, cpu, build, self.verdict(place)]
        }));
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let [w0, w1, w2, w3] = [0, 1, 2, 3].map(|column| width(column).unwrap_or(0));
        rows.iter().try_for_each(|[name, os, cpu, build, verdict]| {
            writeln!(f, "{name:w0$}  {os:w1$}  {cpu:w2$}  {build:w3$}  {verdict}")
        })
    }

    fn verdict(&self, place: usize) -> String {
        let is_relay_odd = self.odd_one_out().is_some_and(|odd| *odd == self.machines[0]);
        match self.machines[place].verdict {
            MachineVerdict::Agrees => "agrees".to_owned(),
            MachineVerdict::Differs(_) if is_relay_odd && place > 0 => {
                "agrees with all but the relay".to_owned()
            }
            MachineVerdict::Differs(Some(tick)) => format!("differs at tick {}", tick.0),
            MachineVerdict::Differs(None) => "differs".to_owned(),
            MachineVerdict::Incomplete { checked, ticks } => {
                format!("checked {checked} of {ticks} ticks")
            }
            MachineVerdict::Undecided => "undecided".to_owned(),
            MachineVerdict::Unfinished if self.missing > 0 => "arrived".to_owned(),
            MachineVerdict::Unfinished => "did not finish".to_owned(),
            MachineVerdict::Left => "left early".to_owned(),
        }
    }

    fn conclusions(&self) -> Vec<String> {
        let (mut lines, arrived) = (Vec::new(), self.machines.len() - 1);
        if let Some((tick, crc)) = self.end.filter(|_| self.all_agree()) {
            let who =
                if arrived == 1 { "1 machine".into() } else { format!("All {arrived} machines") };
            lines.push(format!("{who} and the relay agree up to tick {}: CRC {crc:08x}.", tick.0));
        }
        if let Some(odd) = self.odd_one_out() {
            let name = if *odd == self.machines[0] { "The relay" } else { &odd.name };
            lines.push(format!("{name} is the odd one out."));
        }
        if self.any_differs() {
            lines.extend(self.groups.iter().map(|group| self.describe_group(group)));
        }
        if self.missing > 0 {
            let (missing, wanted) = (self.missing, self.missing + arrived);
            lines.push(format!(
                "{missing} of {wanted} machines never arrived, so nothing was compared."
            ));
        } else {
            let has_none = |it: &&MachineResult| {
                matches!(it.verdict, MachineVerdict::Unfinished | MachineVerdict::Left)
            };
            let names: Vec<&str> =
                self.machines[1..].iter().filter(has_none).map(|it| it.name.as_str()).collect();
            if !names.is_empty() {
                lines.push(format!("No verdict on {}, which did not finish.", names.join(", ")));
            }
        }
        let skipped = |it: &&MachineResult| matches!(it.verdict, MachineVerdict::Incomplete { .. });
        lines.extend(self.machines.iter().filter(skipped).map(|machine| {
            format!("{} came late or fell behind, so some ticks were not compared.", machine.name)
        }));
        lines.extend(self.failure.iter().map(|cause| format!("This machine stopped: {cause}")));
        lines
    }

    fn describe_group(&self, group: &[usize]) -> String {
        let names = self.names(group).join(", ");
        match (group, self.machines[group[0]].verdict) {
            ([_], _) => format!("Agrees with nobody: {names}"),
            (_, MachineVerdict::Differs(Some(tick))) => {
                format!("Agree with each other, as far as tick {} shows: {names}", tick.0)
            }
            _ => format!("Agree with each other: {names}"),
        }
    }

    fn names(&self, group: &[usize]) -> Vec<&str> {
        group.iter().map(|&place| self.machines[place].name.as_str()).collect()
    }

    pub(super) fn json(&self) -> Value {
        json!({
            "agree": self.all_agree(),
            "ticks": self.end.map(|(tick, _)| tick.0),
            "crc": self.end.map(|(_, crc)| format!("{crc:08x}")),
            "missing": self.missing,
            "machines": self.machines.iter().map(MachineResult::json).collect::<Vec<_>>(),
            "groups": self.groups.iter().map(|group| self.names(group)).collect::<Vec<_>>(),
            "odd_one_out": self.odd_one_out().map(|odd| &odd.name),
            "error": self.failure,
        })
    }
}

impl MachineResult {
    fn summary(&self) -> Option<ReportSummary> {
        Some(ReportSummary::of(self.report.as_ref()?, self.report_path.as_deref()))
    }

    fn json(&self) -> Value {
        let (verdict, first_mismatch) = match self.verdict {
            MachineVerdict::Agrees => ("agrees", None),
            MachineVerdict::Differs(tick) => ("differs", tick.map(|tick| tick.0)),
            MachineVerdict::Incomplete { .. } => ("incomplete", None),
            MachineVerdict::Undecided => ("undecided", None),
            MachineVerdict::Unfinished => ("unfinished", None),
            MachineVerdict::Left => ("left", None),
        };
        let checked_ticks = match self.verdict {
            MachineVerdict::Incomplete { checked, .. } => Some(checked),
            _ => None,
        };
        let build = self.build.as_ref();
        json!({
            "machine": self.name,
            "os": build.map(|build| &build.os),
            "cpu": build.map(|build| &build.arch),
            "build": build.map(Build::to_string),
            "verdict": verdict,
            "first_mismatch": first_mismatch,
            "checked_ticks": checked_ticks,
            "report": self.summary(),
        })
    }
}

/// What the other columns leave out.
fn describe(build: &Build) -> String {
    let id = if build.id.is_empty() { String::new() } else { format!("{}, ", build.id) };
    format!("{id}{}, {}, Retick {}", build.profile, build.compiler, build.retick)
}
