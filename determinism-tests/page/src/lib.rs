//! `retick-check play` in a web page: the arena's bot plays what the page's link asks for.
//!
//! Besides the keys of a `PageLink` it takes `ticks`, `seed`, `plant`, and `enquire` to list the
//! relay's rooms once the match runs. While it plays, `window.retickProgress` says how far it is.
//! At the end, `window.retickResult` holds the `exit` code, and the JSON `summary` or the `error`.
//! For other targets than wasm, this crate is empty.
#![cfg(target_family = "wasm")]

mod page;
// The harness itself would take much longer to build than all of this.
#[path = "../../src/plant/mod.rs"]
#[allow(dead_code, unreachable_pub)]
mod plant;
#[path = "../../src/wording.rs"]
#[allow(dead_code)]
mod wording;

use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::Duration;

use retick::{Game, Tick};
use retick_arena::Arena;
use retick_connection::browser::PageLink;
use retick_connection::cli::{Exit, Summary};
use retick_connection::{Address, ClientEvent, Connection, Enquiry, Error, Name, Status};
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

use self::plant::Planted;

const DEFAULT_TICKS: u64 = 600;
const MAX_LISTED_SNAPSHOTS: usize = 64;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| finish(Exit::Panic, None, Some(panic.to_string()))));
    if let Err(error) = play() {
        finish(Exit::from(&error), None, Some(error.to_string()));
    }
}

fn play() -> Result<(), Error> {
    let link = PageLink::of_this_page()?;
    let seed = link.value("seed")?.unwrap_or(0);
    let stop_at = Tick(link.value("ticks")?.unwrap_or(DEFAULT_TICKS));
    // No step leads to tick 0, so by default nothing is planted.
    let game = Planted::new(Arena::default(), Tick(link.value("plant")?.unwrap_or(0)), seed);
    let room = link.room_request().seed(seed);
    let connection = link.connection(Arc::new(game), |it| it.room(room).stop_at(stop_at))?;
    let to_ask = link.flag("enquire")?.then(|| link.address().clone());
    let mut watch = Watch { to_ask, ..Watch::default() };
    let connection = connection.with_bot(seed).on_desync(page::offer_report);
    // It plays on for as long as the page is open.
    std::mem::forget(connection.on_poll(move |it| watch.after_poll(it)).spawn()?);
    Ok(())
}

#[derive(Default)]
struct Watch {
    /// The cause of each.
    snapshots: Vec<String>,
    to_ask: Option<Address>,
    enquiry: Option<Enquiry>,
    /// Their names, or why there are none.
    rooms: Value,
    shown: Value,
}

impl Watch {
    fn enquire(&mut self) {
        if let Some(address) = self.to_ask.take() {
            self.enquiry = Some(Enquiry::at(address, None));
        }
        let now = Duration::from_millis(js_sys::Date::now() as u64);
        let Some(enquiry) = &mut self.enquiry else { return };
        let Poll::Ready(outcome) = enquiry.poll(now, Waker::noop()) else { return };
        self.enquiry = None;
        self.rooms = match outcome {
            Ok(answer) => answer.info.rooms.iter().map(|room| room.name.as_str()).collect(),
            Err(error) => error.to_string().into(),
        };
    }

    fn after_poll<G: Game>(&mut self, connection: &mut Connection<G>) {
        while let Some(event) = connection.poll_event() {
            if let ClientEvent::SnapshotLoaded { cause, .. } = event
                && self.snapshots.len() < MAX_LISTED_SNAPSHOTS
            {
                self.snapshots.push(format!("{cause:?}"));
            }
        }
        let (stats, status) = (connection.stats(), connection.status());
        if matches!(status, Status::Playing) {
            self.enquire();
        }
        let seats = connection.lobby().into_iter().flat_map(|lobby| &lobby.seats);
        let progress = json!({
            "status": status.to_string(),
            "name": connection.name().as_str(),
            "seat": stats.seat.map(|seat| seat.number()),
            "players": Vec::from_iter(seats.map(|seat| seat.name.as_ref().map(Name::as_str))),
            "transport": connection.transport().map(|transport| transport.to_string()),
            "second": stats.last_tick.0 / u64::from(retick_arena::TICKS_PER_SECOND),
            "rooms": self.rooms,
            "snapshots": self.snapshots,
        });
        if progress != self.shown {
            page::show("progress", "retickProgress", &progress);
            self.shown = progress;
        }
        if connection.is_closed() {
            let error = matches!(status, Status::Failed(_)).then(|| status.to_string());
            let summary = connection.simulation().map(|_| Summary::of(connection));
            finish(Exit::of(connection), summary, error);
        }
    }
}

fn finish(exit: Exit, summary: Option<Summary>, error: Option<String>) {
    let result = json!({ "exit": exit.code(), "summary": summary, "error": error });
    page::show("result", "retickResult", &result);
}
