use super::*;
use crate::{Claims, TokenSigner};

const PAGE: &str = "https://games.example/arena/";

fn link(rest: &str) -> PageLink {
    PageLink::parse(&format!("{PAGE}{rest}")).unwrap()
}

fn refusal(rest: &str) -> String {
    PageLink::parse(&format!("{PAGE}{rest}")).unwrap_err().to_string()
}

#[test]
fn the_relay_is_the_pages_own_host_unless_one_is_named() {
    for (url, address, is_named) in [
        ("https://Games.example/a/b?room=x", "games.example:443", false),
        ("http://ann:secret@10.0.0.1/a@b", "10.0.0.1:80", false),
        ("http://[::1]:8080?relay=", "[::1]:8080", false),
        ("http://[::1]/#relay=other", "[::1]:80", false),
        ("http://a/?relay=b:40000", "b:40000", true),
        ("http://a/?relay=b", "b:443", true),
        ("http://a/?relay=::1", "[::1]:443", true),
        ("http://a/?relay=http%3A%2F%2Fb%2F", "b:80", true),
        ("file:///index.html?relay=https://b:8443", "b:8443", true),
        ("https://a/?quic=b", "b:40000", true),
    ] {
        let link = PageLink::parse(url).unwrap();
        assert_eq!((&*link.address().to_string(), link.names_relay()), (address, is_named));
    }
    let nowhere = PageLink::parse("file:///index.html").unwrap_err();
    assert!(nowhere.to_string().contains("?relay="), "{nowhere}");
}

#[test]
fn a_relay_that_is_named_with_https_is_never_tried_without() {
    let is_https_only =
        |relay| PageLink::parse(&format!("http://a/?relay={relay}")).unwrap().relay.is_https_only;
    assert_eq!(
        ["https://b:1", "b", "b:1", "http://b"].map(is_https_only),
        [true, true, false, false]
    );
}

#[test]
fn markup_and_separators_stay_text() {
    let link = link("?room=%3Cimg+src%3Dx%3E%26name%3Db%23&name=%22'%2B%E5%90%8D%2541");
    assert_eq!(link.room.unwrap().as_str(), "<img src=x>&name=b#");
    assert_eq!(link.name.unwrap().as_str(), "\"'+名%41");
}

#[test]
fn every_key_reaches_its_field() {
    let full = link("?players=4&bots=2&spectate&stream-only=1&transport=websocket#password=a+b");
    assert_eq!(
        (full.players, full.bots, full.transport),
        (Some(4), Some(2), Some(Transport::WebSocket))
    );
    assert!(full.spectate && full.stream && full.stream_only && full.password.is_some());
    let blank = link("?room=&name=&players=&spectate=0&transport=auto&utm=%zz&utm=2");
    assert_eq!((blank.players, blank.transport, blank.seats()), (None, None, 2));
    assert!(blank.room.is_none() && blank.name.is_none() && !blank.spectate && !blank.stream);
    assert_eq!([link("?bots=3").seats(), link("?bots=3&spectate").seats()], [4, 3]);
}

#[test]
fn a_bad_value_names_its_key_and_its_fault() {
    for (rest, key, hint) in [
        ("?room=a&room=b", "room", "twice"),
        ("?room=100%", "room", "%25"),
        ("?room=%ff", "room", "UTF-8"),
        ("?name=a%0Ab", "name", "\\n"),
        ("?players=0", "players", "from 1 to"),
        ("?bots=-1", "bots", "from 0 to"),
        ("?players=2&bots=2", "bots", "1 at most"),
        ("?spectate=maybe", "spectate", "=1"),
        ("?transport=quic", "transport", "websocket"),
        ("?relay=a/b", "relay", "URL"),
        ("?relay=a%40b:1", "relay", "'@'"),
        ("?relay=a:0", "relay", "not 0"),
        ("?relay=http://a:80", "relay", "mixed content"),
        ("?relay=a&quic=b", "quic", "not both"),
        ("?relay=a&cert=00", "cert", "goes with"),
        ("?quic=a&cert=00", "cert", "cut short"),
        ("?password=hunter2", "password", "#password="),
        ("?token=hunter2", "token", "#token="),
        ("#token=hunter2", "token", "token"),
    ] {
        let text = refusal(rest);
        assert!(text.contains(&format!("`{key}`")) && text.contains(hint), "{rest}: {text}");
        assert!(!text.contains("hunter2"), "{text}");
    }
    assert!(refusal(&"x".repeat(MAX_LINK_BYTES)).contains("longer"));
}

#[test]
fn a_token_gives_the_name_and_the_room_and_cannot_be_contradicted() {
    let [name, room] = ["ada", "red"].map(|text| Name::new(text).unwrap());
    let token = TokenSigner::from_secret([1; 32])
        .mint(&Claims::new([2; 16], name.clone(), room.clone(), [3; 32], 9))
        .unwrap();
    let token = token.expose();
    let given = link(&format!("?room=red#token={token}"));
    assert_eq!((given.name, given.room), (Some(name), Some(room)));
    assert!(refusal(&format!("?name=bob#token={token}")).contains("the token is for \"ada\""));
}

#[test]
fn links_that_different_relays_could_answer_share_no_key() {
    let [one, two] = ["11", "22"].map(|byte| byte.repeat(32));
    let places = [
        "?relay=a:1".to_owned(),
        "?relay=a:2".to_owned(),
        "?relay=b:1".to_owned(),
        "?quic=a:1".to_owned(),
        format!("?quic=a:1&cert={one}"),
        format!("?quic=a:1&cert={one},{two}"),
    ]
    .map(|rest| link(&rest).relay.to_string());
    assert_eq!(std::collections::BTreeSet::from_iter(&places).len(), places.len());
    assert_eq!(places[0], link("?relay=A:1&room=x&transport=websocket").address().to_string());
}
