//! What is served, and what is not.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{WEB, web_of};
use crate::http::{code, exchange, get};
use crate::process::{Process, command, refusal};

fn write(folder: &Path, path: &str, text: &str) {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// A relay that finds its default folder.
fn serving() -> (Process, SocketAddr) {
    let relay = Process::start(|command, folder| {
        write(folder, "web/index.html", "the page");
        command.args(WEB);
    });
    let web = web_of(&relay);
    (relay, web)
}

fn get_with(web: SocketAddr, path: &str, header: &str) -> String {
    exchange(web, &format!("GET {path} HTTP/1.1\r\nHost: relay\r\n{header}\r\n\r\n"))
}

fn header<'a>(answer: &'a str, name: &str) -> Option<&'a str> {
    answer.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

fn body(answer: &str) -> &str {
    answer.split_once("\r\n\r\n").unwrap().1
}

#[test]
fn files_come_whole_with_their_type_and_are_revalidated() {
    let (relay, web) = serving();
    relay.await_log(&format!("play in a browser at: http://{web}/\n"));
    relay.await_log(&format!("--web-port {} ", web.port()));
    let (folder, module) = (relay.folder.path(), "0123456".repeat(50_000));
    write(folder, "web/a game/é.wasm", &module);
    write(folder, "web/a game/index.html", "another");
    assert_eq!(body(&get(web, "/?room=red")), "the page");
    assert_eq!(body(&get(web, "/a%20game/")), "another");
    assert_eq!(header(&get(web, "/a%20game?x"), "location"), Some("/a%20game/?x"));

    let path = "/a%20game/%C3%A9.wasm";
    let answer = get(web, path);
    assert!(body(&answer) == module && header(&answer, "content-length") == Some("350000"));
    assert_eq!(header(&answer, "content-type"), Some("application/wasm"));
    let head = exchange(web, &format!("HEAD {path} HTTP/1.1\r\n\r\n"));
    assert_eq!(head, answer.strip_suffix(&module).unwrap());

    let known = format!("If-None-Match: \"other\", {}", header(&answer, "etag").unwrap());
    let unchanged = get_with(web, path, &known);
    assert!(unchanged.starts_with("HTTP/1.1 304") && body(&unchanged).is_empty(), "{unchanged}");
    write(folder, "web/a game/é.wasm", "rebuilt");
    assert_eq!(body(&get_with(web, path, &known)), "rebuilt");
}

#[test]
fn a_compressed_file_is_sent_to_those_who_take_it_unless_it_is_stale() {
    let (relay, web) = serving();
    for (name, text) in [("a.js", "plain"), ("a.js.br", "br"), ("a.js.gz", "gzip")] {
        write(&relay.folder.path().join("web"), name, text);
    }
    let sent = |accepted: &str| {
        let answer = get_with(web, "/a.js", &format!("Accept-Encoding: {accepted}"));
        assert_eq!(header(&answer, "content-encoding").unwrap_or("plain"), body(&answer));
        assert_eq!(header(&answer, "content-type"), Some("text/javascript; charset=utf-8"));
        body(&answer).to_owned()
    };
    assert_eq!(["gzip, br", "gzip, br;q=0", "zstd"].map(sent), ["br", "gzip", "plain"]);
    let stale = File::options().write(true).open(relay.folder.path().join("web/a.js.br")).unwrap();
    stale.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    assert_eq!(sent("gzip, br"), "gzip");
}

#[test]
fn nothing_outside_the_folder_and_nothing_hidden_is_served() {
    let (relay, web) = serving();
    let folder = relay.folder.path();
    for path in ["secret", "web2/secret", "web/.env", "web/.git/config", "web/a/late.KEY"] {
        write(folder, path, "classified");
    }
    let outside = folder.join("secret").display().to_string().replace(['\\', '/'], "%2F");
    let mut paths = vec![format!("/{outside}"), format!("/a/{outside}")];
    let tricks = r"/../secret /%2e%2e/secret /%2E%2E%2Fsecret /..%5Csecret /a/../../secret
        /%252e%252e/secret /%c0%ae%c0%ae/secret /../web2/secret /../data/relay.key //secret
        /.env /%2eenv /.git/config /a/late.KEY /a/late.KEY/ /a/late.KEY. /index.html%00 /a/ /a
        /C:/Windows/win.ini /index.html::$DATA http://relay/../secret";
    paths.extend(tricks.split_whitespace().map(str::to_owned));
    #[cfg(unix)]
    {
        // Windows could not hold these, and what they would mean there is refused everywhere.
        for name in ["nul", "COM1.txt", "a\\b", "c:d", "dot."] {
            write(&folder.join("web"), name, "classified");
            paths.push(format!("/{}", name.replace('\\', "%5C")));
        }
        let links = [
            ("../secret", "out"),
            ("../web2", "up"),
            (".env", "in"),
            ("../secret", "index.html.gz"),
        ];
        for (target, name) in links {
            std::os::unix::fs::symlink(target, folder.join("web").join(name)).unwrap();
        }
        paths.extend(["/out", "/up/secret", "/in"].map(str::to_owned));
    }
    for path in paths {
        assert_eq!(code(web, &path), 404, "{path}");
    }
    assert_eq!(body(&get_with(web, "/", "Accept-Encoding: gzip")), "the page");
}

#[test]
fn a_folder_that_holds_a_secret_stops_the_relay() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (path, text) in
        [("a/b/player.key", ""), ("c/word", "sesame"), ("d/r.toml", "password = 'a'")]
    {
        write(folder, path, text);
    }
    for (flags, cause) in [
        ("--web-dir c --data-dir c/new/data", "c/new/data, which must stay secret"),
        ("--web-dir c --data-dir c", "c, which must stay secret"),
        ("--web-dir a", "player.key, which must stay secret"),
        ("--web-dir c --password-file c/word", "word, which must stay secret"),
        ("--web-dir c --certificate x --certificate-key c/word", "word, which must stay secret"),
        ("--web-dir d --config d/r.toml", "r.toml, which must stay secret"),
        ("--web-dir missing", "cannot serve the folder missing"),
        ("--web-dir c/word", "not a folder"),
        ("--certificate c/word", "holds no certificate"),
        ("--certificate-key c/word", "without `certificate`"),
        ("--allowed-origin example.com", "is not an origin"),
    ] {
        let said = refusal(command(folder).args(WEB).args(flags.split(' ')));
        assert!(said.contains(cause), "{flags}: {said}");
    }
    assert_eq!(fs::read_dir(folder.join("c")).unwrap().count(), 1, "a key was made there");
}

#[test]
fn with_no_folder_it_says_how_to_make_one_and_allowed_pages_learn_how_to_connect() {
    let relay = Process::with(&[WEB[0], WEB[1], "--allowed-origin", "https://game.test"]);
    let web = web_of(&relay);
    assert!(get(web, "/").contains("scripts/build-web"));
    assert_eq!(code(web, "/log.txt"), 404);

    let ask = |origin| get_with(web, "/retick/relay.json", &format!("Origin: {origin}"));
    let (answer, refused) = (ask("https://game.test"), ask("https://other.test"));
    assert_eq!(header(&answer, "access-control-allow-origin"), Some("https://game.test"));
    assert_eq!(header(&answer, "cache-control"), Some("no-store"));
    assert!(refused.starts_with("HTTP/1.1 403") && !refused.contains("access-control"));

    let object: Value = serde_json::from_str(body(&answer)).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    assert_eq!([&object["version"], &object["game"]], [&json!(1), &json!("arena")]);
    assert_eq!(object["quic_port"], relay.address.port());
    relay.await_log(&format!("key fingerprint: {}", text(&object["fingerprint"])));
    let [now, next] = [0, 1].map(|index| text(&object["certificate_hashes"][index]));
    relay.await_log(&format!("?quic={}&cert={now},{next}\n", relay.address));
}
