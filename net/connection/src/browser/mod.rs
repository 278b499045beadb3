//! Playing from a web page.
//!
//! Built for `wasm32-unknown-unknown`, the crate has the same [`Connection`](crate::Connection),
//! which reaches a relay's web port. A [`PageLink`] reads what the page's address asks for:
//!
//! ```ignore
//! let link = PageLink::of_this_page()?;
//! let thread = link.connection(Arc::new(game), |options| options)?.spawn()?;
//! ```
//!
//! | Natively | In a page |
//! |---|---|
//! | a thread polls | the page's timers and the link's events do |
//! | the key is a file | it comes from a secret in `localStorage` and the relay's address |
//! | a guest is new in each process | a guest lasts as long as its tab, through reloads |
//! | reports are saved | `SavedReport::download` saves one when the player asks |
//!
//! Where the browser denies storage, the page plays all the same, but a reload is a new player.

#[cfg(target_family = "wasm")]
mod joining;
#[cfg(target_family = "wasm")]
mod js;
mod link;
#[cfg(target_family = "wasm")]
pub(crate) mod storage;

#[cfg(target_family = "wasm")]
pub use js::download;
pub use link::PageLink;
#[cfg(target_family = "wasm")]
pub use retick_transport::browser::BrowserConnector;
#[cfg(target_family = "wasm")]
pub use storage::tab_guest;
