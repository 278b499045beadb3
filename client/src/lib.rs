//! The arena brawler's window.
