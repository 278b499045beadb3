mod bench;
mod faulty;
pub(crate) mod game;
mod limits;
mod matches;
mod reports;
mod troubles;
