//! A report in the words of a match that has no relay.

use retick::desync::Report;

use crate::Name;

/// The report's lines, with the peers' names in place of "relay" and "client".
pub(super) fn between_peers(report: &Report, [first, second]: &[Name; 2]) -> String {
    // Whole phrases, so that a game's own field named `relay` keeps its name.
    let phrases = [
        ("the relay's and the client's", format!("{first}'s and {second}'s")),
        ("on the relay", format!("at {first}")),
        ("on the client", format!("at {second}")),
        (": relay ", format!(": {first} ")),
        (", client ", format!(", {second} ")),
    ];
    let mut text = report.to_string();
    let ends = [("relay", first, &report.relay), ("client", second, &report.client)];
    for (role, name, end) in ends {
        if let Some(build) = &end.build {
            text = text.replace(&format!("  {role}: {build}"), &format!("  {name}: {build}"));
        }
    }
    phrases.iter().fold(text, |text, (old, new)| text.replace(old, new))
}
