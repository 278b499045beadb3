//! What the buttons do.

use retick_connection::Name;

use super::field::Field;
use super::{Act, Listing, Menu, Order, Page};
use crate::request::{Entry, Place, Request};

/// It names the replay's file.
const BOTS_ROOM: &str = "bots";

impl Menu {
    /// The error is a complaint about what was typed.
    pub(super) fn perform(&mut self, act: Act) -> Result<(), String> {
        match act {
            Act::Open(page) => self.visit(page)?,
            Act::Back => {
                if *self.page() == Page::Fighter {
                    self.texts.name(Field::Name)?;
                }
                self.back();
            }
            Act::PlayBots => {
                let (room, bots) = (Name::new(BOTS_ROOM).expect("it is valid"), self.choices.bots);
                self.launch(Request {
                    room,
                    bots,
                    seats: bots + 1,
                    is_ready: true,
                    ..self.request(Place::Private)?
                });
            }
            Act::Host => self.launch(self.new_room(Place::Hosted(self.texts.bind()?))?),
            Act::Join { spectates } => {
                let request = self.request(Place::Relay(self.texts.address()?))?;
                let entry = if spectates { Entry::Join } else { Entry::JoinOrCreate };
                self.launch(Request { spectates, entry, room: self.room_name()?, ..request });
            }
            Act::Create => {
                let request = self.new_room(Place::Relay(self.texts.address()?))?;
                self.launch(Request { room: self.room_name()?, ..request });
            }
            Act::Meet { spectates } => self.launch(Request {
                spectates,
                room: self.room_name()?,
                seats: self.choices.peers,
                spectators: self.choices.spectators,
                ..self.request(Place::Peers(self.texts.server()?))?
            }),
            Act::ListRooms => self.list_rooms()?,
            Act::Enter { room, spectates } => {
                let name = Name::new(&room.summary.name).map_err(|error| error.to_string())?;
                let request = self.request(Place::Relay(room.address))?;
                let request = Request { room: name, entry: Entry::Join, spectates, ..request };
                self.stack.pop();
                if room.summary.needs_password {
                    self.request = Some(request);
                    self.open(Page::Password { was_wrong: false });
                } else {
                    self.launch(request);
                }
            }
            Act::Watch(path) => {
                self.begin(None);
                self.orders.push(Order::Watch(path));
            }
            Act::SendPassword => {
                let password = self.texts.password(Field::Password).ok_or("type the password")?;
                let request = self.again();
                self.launch(Request { password: Some(password), ..request });
            }
            Act::Trust(key) => {
                let request = self.again();
                self.begin(Some(request.clone()));
                self.orders.push(Order::Trust(key, Box::new(request)));
            }
            Act::ToggleReady => self.orders.push(Order::SetReady(!self.room.is_ready())),
            Act::StartNow => self.orders.push(Order::StartNow),
            Act::Leave => self.orders.push(Order::Leave),
            Act::Quit => self.orders.push(Order::Quit),
        }
        Ok(())
    }

    fn visit(&mut self, page: Page) -> Result<(), String> {
        match page {
            Page::Replays => self.orders.push(Order::ListReplays),
            // With no address yet, the page asks for one.
            Page::Browse => _ = self.list_rooms(),
            Page::Create => _ = self.texts.address()?,
            _ => {}
        }
        self.open(page);
        Ok(())
    }

    pub(super) fn list_rooms(&mut self) -> Result<(), String> {
        self.orders.push(Order::ListRooms(self.texts.address()?));
        self.listing = Listing::Asking;
        Ok(())
    }

    fn launch(&mut self, request: Request) {
        self.begin(Some(request.clone()));
        self.orders.push(Order::Launch(Box::new(request)));
    }

    /// Closes the question that a relay's refusal has raised, and gives the request that it refused.
    fn again(&mut self) -> Request {
        self.back();
        self.request.take().expect("only a request is refused")
    }

    fn request(&self, place: Place) -> Result<Request, String> {
        Ok(Request { name: self.texts.name(Field::Name)?, ..Request::new(place, &self.choices) })
    }

    fn new_room(&self, place: Place) -> Result<Request, String> {
        Ok(Request {
            entry: Entry::Create,
            seats: self.choices.seats,
            fills_with_bots: self.choices.fills_with_bots,
            password: self.texts.password(Field::NewPassword),
            ..self.request(place)?
        })
    }

    fn room_name(&self) -> Result<Name, String> {
        Ok(self.texts.name(Field::Room)?.unwrap_or_else(Name::default_room))
    }
}
