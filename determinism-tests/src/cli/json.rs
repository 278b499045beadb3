//! The parts of `--json` that several subcommands share.

use retick::desync::Report;
use retick::ecs::Difference;
use serde_json::{Value, json};

pub(super) fn crc(crc: u32) -> String {
    format!("{crc:08x}")
}

/// The two values go under the keys `left` and `right`.
pub(super) fn differences(differences: &[Difference], [left, right]: [&str; 2]) -> Value {
    let object = |difference: &Difference| {
        json!({
            "entity": difference.entity.map(|entity| entity.to_string()),
            "component": difference.type_name,
            "field": difference.field,
            left: difference.left,
            right: difference.right,
        })
    };
    differences.iter().map(object).collect()
}

/// The first finding has the keys that `play` gives it.
pub(super) fn report(report: &Report) -> Value {
    let findings = Vec::from_iter(report.findings.iter().map(|finding| {
        json!({
            "entity": finding.entity.map(|entity| entity.to_string()),
            "component": finding.component,
            "field": finding.field,
            "relay": finding.relay,
            "client": finding.client,
        })
    }));
    let first = findings.first().unwrap_or(&Value::Null);
    json!({
        "game": report.game,
        "tick": report.tick.0,
        "entity": first["entity"],
        "component": first["component"],
        "field": first["field"],
        "relay": first["relay"],
        "client": first["client"],
        "system": report.system(),
        "systems": report.systems,
        "findings": findings,
        "text": report.to_string(),
    })
}
