//! The link, which is to a page what the command line is to a program.

use clap::ValueEnum;
use retick::Game;
use retick_connection::Name;
use retick_connection::browser::PageLink;

use crate::Failure;
use crate::choices::{Choices, RuleName, seconds};
use crate::request::{DEFAULT_HOSTED_SEATS, Place, Request};
use crate::settings::Settings;
use crate::view::Quality;

/// Each is the flag of the same name.
pub(crate) struct Args {
    pub(super) link: PageLink,
    pub(crate) character: Option<String>,
    pub(crate) style: Option<String>,
    pub(crate) equipment: Option<String>,
    pub(crate) stage: Option<String>,
    pub(crate) rule: Option<RuleName>,
    pub(crate) seconds: Option<u16>,
    pub(crate) ticks: Option<u64>,
    pub(crate) json: bool,
    /// The seed of the bot that drives the player's fighter.
    pub(super) autoplay: Option<u64>,
    pub(super) quality: Quality,
    pub(super) overlay: bool,
    play: bool,
}

impl Args {
    pub(super) fn parse(url: &str) -> Result<Self, Failure> {
        let link = PageLink::parse(url)?;
        let limit = link.value::<String>("seconds")?.as_deref().map(seconds).transpose();
        Ok(Self {
            character: link.value("character")?,
            style: link.value("style")?,
            equipment: link.value("equipment")?,
            stage: link.value("stage")?,
            rule: one_of(&link, "rule")?,
            seconds: limit.map_err(|advice| Failure::usage(format!("for seconds, {advice}")))?,
            ticks: link.value("ticks")?,
            json: true,
            autoplay: link.flag("autoplay")?.then_some(link.value("seed")?.unwrap_or(0)),
            quality: one_of(&link, "quality")?.unwrap_or_default(),
            overlay: link.flag("overlay")?,
            play: link.flag("play")?,
            link,
        })
    }

    /// Whether nobody is there to answer a dialog, so that the page ends with its match.
    pub(crate) fn is_unattended(&self) -> bool {
        self.ticks.is_some() || self.autoplay.is_some()
    }

    /// Puts what the link says in place of what is remembered.
    pub(crate) fn overrule(&self, settings: &mut Settings) {
        settings.address = self.link.address().to_string();
        if let Some(name) = &self.link.name {
            settings.name = name.to_string();
        }
    }

    /// The match to begin at once, if the link names one.
    pub(super) fn request(&self, choices: &Choices) -> Result<Option<Request>, Failure> {
        let link = &self.link;
        let is_online = link.room.is_some() || self.is_unattended() && link.names_relay();
        if !(is_online || self.play || link.bots.is_some() || self.is_unattended()) {
            return Ok(None);
        }
        // With a number of players, a room starts when it is full. Otherwise friends come as they may.
        let has_lobby = !self.is_unattended()
            && if is_online { link.players.is_none() } else { !link.spectate };
        let (fewest, most) = choices.arena().seats().into_inner();
        let own = u8::from(!link.spectate);
        let needed = link.bots.unwrap_or(0).saturating_add(own).clamp(fewest, most);
        let seats = link.players.unwrap_or(match (is_online, link.bots) {
            (true, _) if has_lobby => needed.max(DEFAULT_HOSTED_SEATS),
            (false, None) => DEFAULT_HOSTED_SEATS,
            _ => needed,
        });
        if !(fewest..=most).contains(&seats) {
            return Err(Failure::usage(format!("players must be {fewest} to {most}, not {seats}")));
        }
        let others = seats - own;
        if let Some(bots) = link.bots.filter(|&bots| bots > others) {
            let text =
                format!("bots can be at most {others} in a room of {seats} seats, not {bots}");
            return Err(Failure::usage(text));
        }
        let place = if is_online { Place::Relay(link.address().clone()) } else { Place::Private };
        Ok(Some(Request {
            name: link.name.clone(),
            spectates: link.spectate,
            is_ready: !is_online,
            token: link.token.clone(),
            room: link.room.clone().unwrap_or_else(Name::default_room),
            seats,
            bots: if is_online { link.bots.unwrap_or(0) } else { others },
            has_lobby,
            ..Request::new(place, choices)
        }))
    }
}

fn one_of<T: ValueEnum>(link: &PageLink, key: &str) -> Result<Option<T>, Failure> {
    let Some(text) = link.value::<String>(key)? else { return Ok(None) };
    T::from_str(&text, false).map(Some).map_err(|_| {
        let known = T::value_variants().iter().filter_map(T::to_possible_value);
        let known: Vec<_> = known.map(|value| value.get_name().to_owned()).collect();
        Failure::usage(format!("{key} must be one of {}, not {text:?}", known.join(", ")))
    })
}
