//! The settings of streaming, and `game`.

use crate::process::{command, refusal};

#[test]
fn it_plays_against_itself_in_a_stream_only_room_of_either_game() {
    let folder = tempfile::tempdir().unwrap();
    for (flag, served) in [("--stream-only", "serving arena"), ("--game=hunt", "serving hunt")] {
        let output = command(folder.path()).args([flag, "--smoke"]).output().unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{log}");
        assert!(log.contains(served) && log.contains("mode=stream"), "{log}");
    }
}

#[test]
fn a_bad_value_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, cause) in [
        (
            "--game chess",
            "--game names the game \"chess\", but this program serves only arena or hunt",
        ),
        ("--game hunt --assets mine", "hunt has none"),
        ("--max-stream-bytes-per-second 64", "it is 64, and must be at least 1920"),
        ("--max-stream-bytes-per-second 2MiB", "`max_stream_bytes_per_second` is out of range"),
        ("--max-view-delay 400", "`max_view_delay` is out of range: it is 400s"),
        ("--stream-after-desyncs 99", "`stream_after_desyncs` is out of range"),
    ] {
        let stderr = refusal(command(folder.path()).args(flags.split(' ')));
        assert!(stderr.contains(cause), "{stderr}");
    }
}
