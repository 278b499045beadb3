//! The player's choices of fighter, rules and room, and the dials that turn them.

use retick::Game;
use retick_arena::{Arena, Config, Data, Id, Loadout, Rule};

use crate::platform::{Args, IS_PAGE};
use crate::request::DEFAULT_HOSTED_SEATS;
use crate::settings::Settings;

const TIME_LIMITS_SECONDS: [u16; 7] = [30, 60, 120, 180, 300, 600, 900];
const MAX_PEER_SPECTATORS: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dial {
    Character,
    Style,
    Equipment,
    Stage,
    Rule,
    Stocks,
    Time,
    Items,
    Bots,
    Seats,
    Fill,
    Peers,
    Spectators,
}

#[derive(clap::ValueEnum, Clone, Copy)]
pub(crate) enum RuleName {
    /// The last fighter with a life left wins
    Stock,
    /// The best score wins when time is up
    Timed,
}

/// What a dial shows.
pub(crate) struct Reading<'a> {
    pub(crate) label: &'static str,
    pub(crate) value: String,
    pub(crate) hint: &'a str,
}

pub(crate) struct Choices {
    arena: Arena,
    pub(crate) loadout: Loadout,
    pub(crate) config: Config,
    /// Of a match against bots.
    pub(crate) bots: u8,
    /// Of a room for others.
    pub(crate) seats: u8,
    pub(crate) fills_with_bots: bool,
    /// The seats and the spectators of a match between peers.
    pub(crate) peers: u8,
    pub(crate) spectators: u8,
}

impl Choices {
    /// What the settings name and the data lacks is left at its default.
    pub(crate) fn new(arena: Arena, settings: &Settings) -> Self {
        let data = arena.data();
        let loadout = Loadout::default()
            .with_character(data.find(&settings.character).unwrap_or_default())
            .with_style(data.find(&settings.style).unwrap_or_default())
            .with_equipment(data.find(&settings.equipment).unwrap_or_default());
        let (seats, config) = (DEFAULT_HOSTED_SEATS, Config::default());
        let (bots, peers) = (seats - 1, *arena.seats().start());
        Self { arena, loadout, config, bots, seats, fills_with_bots: false, peers, spectators: 0 }
    }

    pub(crate) fn with_flags(mut self, args: &Args) -> Result<Self, String> {
        let (data, loadout) = (self.arena.data(), &mut self.loadout);
        obey_flag(data, "character", args.character.as_deref(), &mut loadout.character)?;
        obey_flag(data, "style", args.style.as_deref(), &mut loadout.style)?;
        obey_flag(data, "equipment", args.equipment.as_deref(), &mut loadout.equipment)?;
        obey_flag(data, "stage", args.stage.as_deref(), &mut self.config.stage)?;
        self.config.rule = match args.rule {
            Some(RuleName::Stock) => Rule::Stock,
            Some(RuleName::Timed) => Rule::Timed,
            None => self.config.rule,
        };
        self.config.seconds = args.seconds.unwrap_or(self.config.seconds);
        Ok(self)
    }

    pub(crate) fn arena(&self) -> &Arena {
        &self.arena
    }

    /// Settings with nothing but the loadout.
    pub(crate) fn settings(&self) -> Settings {
        let Loadout { character, style, equipment, .. } = self.loadout;
        Settings {
            character: self.entry(character).id.clone(),
            style: self.entry(style).id.clone(),
            equipment: self.entry(equipment).id.clone(),
            ..Settings::default()
        }
    }

    /// A relay may name an entry that is not there, and gets the first.
    pub(crate) fn entry<I: Id>(&self, id: I) -> &I::Entry {
        let data = self.arena.data();
        data.get(id).or(data.get(I::from(0))).expect("loading refuses an empty list")
    }

    pub(crate) fn rule_dials(&self) -> Vec<Dial> {
        let stocks = (self.config.rule == Rule::Stock).then_some(Dial::Stocks);
        [Dial::Stage, Dial::Rule]
            .into_iter()
            .chain(stocks)
            .chain([Dial::Time, Dial::Items])
            .collect()
    }

    pub(crate) fn read(&self, dial: Dial) -> Reading<'_> {
        let (loadout, config) = (self.loadout, self.config);
        let (character, stage) = (self.entry(loadout.character), self.entry(config.stage));
        let (style, gear) = (self.entry(loadout.style), self.entry(loadout.equipment));
        let (label, value, hint): (_, String, &str) = match dial {
            Dial::Character => ("Character", character.name.clone(), &character.description),
            Dial::Style => ("Style", style.name.clone(), &style.description),
            Dial::Equipment => ("Equipment", gear.name.clone(), &gear.description),
            Dial::Stage => ("Arena", stage.name.clone(), &stage.description),
            Dial::Rule => match config.rule {
                Rule::Timed => ("Rule", "Timed".into(), "The best score wins when time is up."),
                _ => ("Rule", "Stock".into(), "The last fighter with a life left wins."),
            },
            Dial::Stocks => ("Lives", config.stocks.to_string(), "Each knockout costs one."),
            Dial::Time => {
                let clock = format!("{}:{:02}", config.seconds / 60, config.seconds % 60);
                ("Time", clock, "The longest that a round lasts.")
            }
            Dial::Items => {
                let value = if config.items { "On" } else { "Off" };
                ("Items", value.into(), "Things to pick up, use and throw.")
            }
            Dial::Bots => ("Bots", self.bots.to_string(), "How many fight you, and each other."),
            Dial::Seats => ("Seats", self.seats.to_string(), "They need not all be taken."),
            Dial::Peers => ("Players", self.peers.to_string(), "Everyone must choose the same."),
            Dial::Spectators => {
                ("Spectators", self.spectators.to_string(), "Everyone must choose the same.")
            }
            Dial::Fill => match self.fills_with_bots {
                true => ("Bots", "Fill the seats".into(), "A bot gives way to whoever joins."),
                false => ("Bots", "None".into(), "Empty seats stay open."),
            },
        };
        Reading { label, value, hint }
    }

    pub(crate) fn turn(&mut self, dial: Dial, by: isize) {
        let (data, loadout, config) = (self.arena.data(), &mut self.loadout, &mut self.config);
        let (fewest, most) = self.arena.seats().into_inner();
        match dial {
            Dial::Character => turn_id(data, &mut loadout.character, by),
            Dial::Style => turn_id(data, &mut loadout.style, by),
            Dial::Equipment => turn_id(data, &mut loadout.equipment, by),
            Dial::Stage => turn_id(data, &mut config.stage, by),
            Dial::Rule if config.rule == Rule::Stock => config.rule = Rule::Timed,
            Dial::Rule => config.rule = Rule::Stock,
            Dial::Stocks => turn_among(Config::STOCKS, &mut config.stocks, by),
            Dial::Time => turn_among(TIME_LIMITS_SECONDS, &mut config.seconds, by),
            Dial::Items => config.items = !config.items,
            Dial::Bots => turn_among(fewest - 1..most, &mut self.bots, by),
            Dial::Seats => turn_among(fewest..=most, &mut self.seats, by),
            Dial::Peers => turn_among(fewest..=most, &mut self.peers, by),
            Dial::Spectators => turn_among(0..=MAX_PEER_SPECTATORS, &mut self.spectators, by),
            Dial::Fill => self.fills_with_bots = !self.fills_with_bots,
        }
    }
}

/// The place `by` steps on from `at`, in a ring of `count`.
pub(crate) fn turned(at: usize, by: isize, count: usize) -> usize {
    (at.cast_signed() + by).rem_euclid(count.cast_signed()).cast_unsigned()
}

fn turn_id<I: Id>(data: &Data, id: &mut I, by: isize) {
    *id = I::from(turned(id.index(), by, data.all::<I>().count()) as u8);
}

/// `value` need not be one of the rising `values`.
fn turn_among<T: Copy + Ord>(values: impl IntoIterator<Item = T>, value: &mut T, by: isize) {
    let values: Vec<T> = values.into_iter().collect();
    let (at, by) = match values.binary_search(value) {
        Ok(at) => (at, by),
        Err(above) => (above, by.min(0)),
    };
    *value = values[turned(at, by, values.len())];
}

pub(crate) fn seconds(text: &str) -> Result<u16, String> {
    let (fewest, most) = Config::SECONDS.into_inner();
    let seconds = text.parse().ok().filter(|seconds| Config::SECONDS.contains(seconds));
    seconds.ok_or(format!("write a whole number from {fewest} to {most}"))
}

fn obey_flag<I: Id>(data: &Data, flag: &str, text: Option<&str>, id: &mut I) -> Result<(), String> {
    let Some(text) = text else { return Ok(()) };
    *id = data.find(text).ok_or_else(|| {
        let known: Vec<_> = data.all::<I>().map(|(_, entry)| I::text(entry)).collect();
        let dashes = if IS_PAGE { "" } else { "--" };
        format!("{dashes}{flag} must be one of {}, not {text:?}", known.join(", "))
    })?;
    Ok(())
}
