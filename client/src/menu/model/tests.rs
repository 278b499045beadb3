use retick::Seat;
use retick_arena::{Arena, Config};
use retick_connection::{Address, Password};

use super::Stroke::*;
use super::*;
use crate::request::Entry;

fn menu() -> Menu {
    let settings = Settings::default();
    Menu::new(Choices::new(Arena::default(), &settings), &settings)
}

impl Menu {
    /// Goes down to a row as a player would.
    #[track_caller]
    fn go_to(&mut self, label: &str) -> &mut Self {
        for _ in 0..self.view().rows.len() {
            if self.view().focused().unwrap().label == label {
                return self;
            }
            self.press(Down);
        }
        panic!("there is no {label:?} in: {}", self.view());
    }

    #[track_caller]
    fn choose(&mut self, label: &str) -> &mut Self {
        self.go_to(label).press(Accept);
        self
    }

    fn write(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|letter| self.press(Type(letter)));
        self
    }

    #[track_caller]
    fn launched(&mut self) -> Request {
        match self.take_orders().as_slice() {
            [Order::Launch(request)] => (**request).clone(),
            other => panic!("{other:?} from: {}", self.view()),
        }
    }

    #[track_caller]
    fn assert_shows(&self, words: &str) {
        assert!(self.view().to_string().contains(words), "{}", self.view());
    }
}

fn connecting() -> Menu {
    let mut menu = menu();
    menu.choose("Join by address").write("127.0.0.1:7").press(Accept);
    menu.launched();
    menu
}

fn room(leads: bool, presence: Presence) -> Room {
    let (seat, name) = (Seat::new(0), Some("ada".to_owned()));
    let own = Sitter { seat, name, loadout: None, presence, is_own: true, leads };
    Room { seats: vec![own], config: Some(Config::default()), ..Room::default() }
}

#[test]
fn every_entry_of_the_main_list_opens_a_page_and_escape_returns_to_it() {
    let mut menu = menu();
    let labels: Vec<_> = menu.view().rows.into_iter().map(|row| row.label).collect();
    for label in labels.iter().filter(|label| *label != "Quit") {
        assert_eq!(menu.choose(label).view().title, *label);
        menu.press(Escape);
        menu.assert_shows(&format!("[{label}]"));
    }
    menu.take_orders();
    menu.press(Escape);
    assert!(menu.take_orders().is_empty());
    assert!(matches!(menu.choose("Quit").take_orders()[..], [Order::Quit]));
}

#[test]
fn a_match_against_bots_has_what_was_chosen() {
    let mut menu = menu();
    let usual = menu.choose("Play against bots").choose("Fight!").launched();
    menu.close_session();
    menu.go_to("Bots").press(Left);
    for dial in ["Character", "Style", "Equipment", "Arena", "Rule", "Items"] {
        let before = (menu.choices.loadout, menu.choices.config);
        menu.choose(dial);
        assert_ne!((menu.choices.loadout, menu.choices.config), before, "{dial}");
    }
    let request = menu.choose("Fight!").launched();
    assert_eq!([usual.bots, usual.seats, request.bots, request.seats], [3, 4, 2, 3]);
    assert_eq!(request.place, Place::Private);
    assert_eq!((request.loadout, request.config), (menu.choices.loadout, menu.choices.config));
}

#[test]
fn a_host_chooses_its_port_and_password() {
    let mut menu = menu();
    menu.choose("Host a match").go_to("Password").write("sesame");
    menu.go_to("Port").write("70000").press(Accept);
    menu.assert_shows("\"70000\" is not a port");
    assert!(menu.take_orders().is_empty());
    menu.press(Erase);
    let request = menu.choose("Open the lobby").launched();
    assert_eq!(request.place, Place::Hosted(Some(Address::all_interfaces(7000))));
    assert_eq!((request.password, request.has_lobby), (Some(Password::new("sesame")), true));
}

#[test]
fn peers_choose_their_server_room_and_numbers_and_see_who_is_there() {
    let mut menu = menu();
    menu.choose("Play peer to peer").press(Accept);
    menu.assert_shows("Type the address of a signalling server");
    menu.write("http://127.0.0.1").press(Accept);
    menu.assert_shows("it must begin with ws:// or wss://");
    (0..16).for_each(|_| menu.press(Erase));
    menu.write("127.0.0.1:7").go_to("Room").write("red").choose("Players").choose("Spectators");
    let request = menu.choose("Spectate").launched();
    assert_eq!(request.place, Place::Peers("127.0.0.1:7".into()));
    assert_eq!((request.seats, request.spectators, request.spectates), (3, 1, true));
    assert_eq!(request.room.as_str(), "red");
    assert_eq!(menu.settings().signalling_server, "127.0.0.1:7");
    menu.set_progress("waiting for peers");
    menu.assert_shows("Waiting for peers. | [Cancel]");
}

#[test]
fn a_bad_address_is_explained_on_its_page() {
    let mut menu = menu();
    menu.choose("Join by address").press(Accept);
    menu.assert_shows("Type the address");
    menu.write("host:port").press(Accept);
    menu.assert_shows("\"host:port\" is not an address");
    assert!(menu.take_orders().is_empty());
}

#[test]
fn a_failure_is_told_and_leads_back_to_where_the_player_was() {
    let mut menu = connecting();
    menu.fail(Trouble::Words { title: "Could not connect", text: "no answer".into() });
    menu.assert_shows("Could not connect | No answer.");
    menu.press(Accept);
    menu.assert_shows("Join by address | [Address: 127.0.0.1:7]");
}

#[test]
fn a_password_is_asked_for_masked_and_not_kept() {
    let mut menu = connecting();
    menu.fail(Trouble::NeedsPassword);
    assert!(!menu.view().to_string().contains("not it"));
    menu.write("sesame").assert_shows("[Password: ••••••]");
    assert!(!format!("{:?} {:?}", menu.view(), menu.settings()).contains("sesame"));
    menu.press(Accept);
    assert_eq!(menu.launched().password, Some(Password::new("sesame")));

    menu.fail(Trouble::NeedsPassword);
    menu.assert_shows("That was not it. | [Password] |");
    menu.write("half").press(Escape);
    assert_eq!((menu.page(), menu.texts.get(Field::Password)), (&Page::Join, ""));
}

#[test]
fn a_changed_key_is_refused_unless_the_player_chooses_to_trust_it() {
    let address = "127.0.0.1:7".parse().unwrap();
    let key = NewKey { address, pinned: [0xaa; 32].into(), presented: [0xbb; 32].into() };
    for refusal in [Accept, Back, Escape] {
        let mut menu = connecting();
        menu.fail(Trouble::KeyChanged(key.clone()));
        menu.assert_shows(&format!("It was:{}", " aaaaaaaa".repeat(8)));
        menu.assert_shows(&format!("It is now:{}", " bbbbbbbb".repeat(8)));
        menu.press(refusal);
        assert!(menu.take_orders().is_empty() && *menu.page() == Page::Join);
    }
    let mut menu = connecting();
    menu.fail(Trouble::KeyChanged(key.clone()));
    let orders = menu.choose("Trust the new key").take_orders();
    assert!(matches!(&orders[..], [Order::Trust(trusted, _)] if *trusted == key));
}

#[test]
fn only_the_leader_changes_the_rules_and_everyone_their_fighter() {
    let mut menu = connecting();
    menu.follow(Page::Lobby);
    menu.set_room(room(false, Presence::Here));
    let orders = menu.choose("Arena").choose("Character").choose("I am ready").take_orders();
    assert!(matches!(orders[..], [Order::SetLoadout(_), Order::SetReady(true)]), "{orders:?}");

    menu.set_room(room(true, Presence::Ready));
    menu.press(Accept);
    let orders = menu.choose("Arena").choose("Start now").take_orders();
    assert!(matches!(orders[..], [Order::SetReady(false), Order::SetConfig(_), Order::StartNow]));
    menu.set_room(room(true, Presence::Here));
    assert_ne!(menu.choices.config, Config::default(), "a stale echo undid the choice");
}

#[test]
fn a_lobby_says_when_its_link_is_down() {
    let mut menu = connecting();
    menu.follow(Page::Lobby);
    menu.set_room(Room { is_reconnecting: true, ..room(false, Presence::Here) });
    menu.assert_shows("Reconnecting");
    menu.set_room(room(false, Presence::Here));
    assert_eq!(menu.view().notes, []);
}

#[test]
fn a_fight_ignores_all_strokes_but_escape_whose_menu_outlasts_the_round() {
    let mut menu = connecting();
    menu.set_room(room(false, Presence::Here));
    menu.follow(Page::Fight);
    [Accept, Back, Down, Type('j')].into_iter().for_each(|stroke| menu.press(stroke));
    assert!(menu.take_orders().is_empty() && *menu.page() == Page::Fight);
    menu.press(Escape);
    menu.follow(Page::Results);
    menu.assert_shows("[Resume] | Controls | Leave");
    assert!(matches!(
        menu.choose("Resume").choose("Rematch").take_orders()[..],
        [Order::SetReady(true)]
    ));
    menu.choose("Lobby").follow(Page::Fight);
    assert_eq!(*menu.page(), Page::Fight);
}

#[test]
fn spectating_creates_no_room_and_creating_joins_none() {
    let mut menu = menu();
    let request = menu.choose("Join by address").write("127.0.0.1:7").choose("Spectate").launched();
    assert_eq!((request.entry, request.spectates), (Entry::Join, true));
    menu.close_session();
    menu.press(Escape);
    assert!(matches!(menu.choose("Browse rooms").take_orders()[..], [Order::ListRooms(_)]));
    let request = menu.choose("Create a room").write("den").choose("Create").launched();
    assert_eq!((request.entry, request.room.as_str()), (Entry::Create, "den"));
}

#[test]
fn the_name_the_fighter_and_the_address_come_back_from_the_settings() {
    let mut menu = menu();
    menu.choose("Your fighter").write("é\n").write(&"x".repeat(99)).press(Spin(1));
    menu.choose("Character").choose("Style").choose("Equipment").press(Back);
    menu.choose("Join by address").write("127.0.0.1:7");
    let settings = menu.settings();
    assert_eq!(settings.name, format!("é{}y", "x".repeat(61)));

    let mut again = Menu::new(Choices::new(Arena::default(), &settings), &settings);
    let request = again.choose("Join by address").choose("Join").launched();
    assert_eq!(
        (request.name.unwrap().as_str(), request.loadout),
        (&*settings.name, menu.choices.loadout)
    );
    assert_eq!(request.place, Place::Relay("127.0.0.1:7".parse().unwrap()));
}

#[test]
fn the_sheet_shows_what_a_style_gives_and_takes() {
    let mut menu = menu();
    let changes = |menu: &Menu| {
        let Extra::Fighter(sheet) = menu.view().extra else { panic!("{}", menu.view()) };
        assert!(sheet.bars.iter().all(|bar| bar.plain > 0.0 && bar.plain <= 1.0), "{sheet:?}");
        let changed = sheet.bars.into_iter().filter(|bar| bar.tuned != bar.plain);
        changed.map(|bar| (bar.label, bar.tuned > bar.plain)).collect::<Vec<_>>()
    };
    assert_eq!(changes(menu.choose("Your fighter")), []);
    menu.choose("Style").assert_shows("Fierce");
    assert_eq!(changes(&menu), [("Health", false), ("Damage", true)]);
}
