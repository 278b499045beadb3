mod bench;
mod faulty;
mod game;
mod limits;
mod matches;
mod troubles;
