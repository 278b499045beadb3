//! A game's streaming rules, checked and bound to one world's types.

use std::sync::Arc;

use retick_math::Rng;
use rollback_ecs::__private::RawType;
use rollback_ecs::{Kind, Schedule, SchemaEntry, State, Stored, World};

use super::rules::Setting;
use super::wire::Form;
use super::{Policy, Streaming, markers};
use crate::{Inputs, Round};

/// Why a game's [`Streaming`] rules were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleError {
    /// A rule names a type that the game does not have.
    #[error("a streaming rule names `{0}`, which is not in the schema; list it in `register`")]
    UnlistedType(&'static str),
    /// A system is marked for prediction, but was not added.
    #[error("`{0}` is marked for prediction, but is not one of the game's systems")]
    UnknownSystem(&'static str),
    /// A rule would send what must stay on the relay.
    #[error("`{0}` cannot be sent to streamed clients")]
    Secret(&'static str),
    /// A predicted system needs what the client does not have.
    #[error(
        "`{system}` is marked for prediction, but it uses `{needs}`, which is not replicated; \
         replicate that, or move the part that needs it to a system that is not predicted"
    )]
    #[non_exhaustive]
    Unreplicated {
        /// The system.
        system: &'static str,
        /// The type.
        needs: String,
    },
    /// Only one half of the distance rule is given.
    #[error("the distance rule needs both a `position` and a `sight`")]
    HalfADistanceRule,
    /// A rule is about owners, and nothing has one.
    #[error("the streaming rule `{0}` has no effect without an `owner` rule")]
    NoOwner(&'static str),
}

/// A type's place in the schema, which both ends share.
pub(super) type TypeNumber = u32;

pub(super) struct TypeRule {
    pub(super) name: Arc<str>,
    pub(super) raw: RawType,
    pub(super) kind: Kind,
    /// `None` for what is never sent.
    pub(super) form: Option<Form>,
    pub(super) policy: Policy,
    is_owner_only: bool,
    pub(super) keeps_last: bool,
    allow: Option<RawType>,
    prevent: Option<RawType>,
}

impl TypeRule {
    /// What the entity's markers say, unless it has neither or both.
    pub(super) fn marked(&self, world: &World, index: Option<u32>) -> Option<bool> {
        let [allowed, prevented] = [self.allow, self.prevent]
            .map(|marker| marker.is_some_and(|marker| world.raw_holds(marker, index)));
        (allowed != prevented).then_some(allowed)
    }

    pub(super) fn is_sent(&self, world: &World, index: Option<u32>, to_owner: bool) -> bool {
        let by_default = self.policy == Policy::ByDefault;
        (to_owner || !self.is_owner_only)
            && (self.policy == Policy::Always || self.marked(world, index).unwrap_or(by_default))
    }

    pub(super) fn is_sent_by_default(&self) -> bool {
        self.form.is_some() && self.policy != Policy::NotByDefault
    }
}

pub(crate) struct Plan {
    pub(super) rules: Streaming,
    /// In the order of the schema.
    pub(super) types: Vec<TypeRule>,
    /// Those that can be sent.
    pub(super) components: Vec<TypeNumber>,
    pub(super) resources: Vec<TypeNumber>,
    /// Whoever holds one of these has a `visible_if` rule.
    pub(super) conditional: Vec<RawType>,
    pub(super) event_forms: Vec<Form>,
    /// Places in the schedule, in order.
    pub(super) predicted: Vec<usize>,
}

const INPUTS: &str = Inputs::<()>::NAME;

impl Plan {
    pub(crate) fn new(
        rules: Streaming,
        world: &World,
        schema: &[SchemaEntry],
        schedule: &Schedule,
    ) -> Result<Self, RuleError> {
        check_completeness(&rules)?;
        let mut conditional = Vec::new();
        for (name, setting) in &rules.settings {
            let raw = world.raw_type(name).ok_or(RuleError::UnlistedType(name))?;
            match setting {
                Setting::Conditional => conditional.push(raw),
                Setting::Resource if [Rng::NAME, INPUTS].contains(name) => {
                    return Err(RuleError::Secret(name));
                }
                Setting::Policy(_) if markers::is_marker(name) => {
                    return Err(RuleError::Secret(name));
                }
                _ => {}
            }
        }
        let types: Vec<_> = schema.iter().map(|entry| bind(&rules, world, entry)).collect();
        let sendable = |kind| {
            let sendable = (0..).zip(&types).filter(|(_, it)| it.kind == kind && it.form.is_some());
            sendable.map(|(number, _)| number).collect()
        };
        Ok(Self {
            components: sendable(Kind::Component),
            resources: sendable(Kind::Resource),
            conditional,
            event_forms: rules.events.iter().map(|rule| Form::of(&rule.shape)).collect(),
            predicted: predicted_places(&rules, &types, schedule)?,
            types,
            rules,
        })
    }

    pub(crate) fn is_stream_only(&self) -> bool {
        self.rules.is_stream_only
    }

    pub(super) fn rule(&self, number: TypeNumber) -> &TypeRule {
        &self.types[number as usize]
    }

    /// Covers what two ends must share to read each other, beyond the game's identity.
    pub(super) fn fingerprint(&self) -> u32 {
        let events: Vec<_> = self.rules.events.iter().map(|rule| rule.shape.clone()).collect();
        crc32fast::hash(&(events, self.components.clone(), self.resources.clone()).to_bytes())
    }
}

fn check_completeness(rules: &Streaming) -> Result<(), RuleError> {
    if rules.position.is_given() != rules.sight.is_given() {
        return Err(RuleError::HalfADistanceRule);
    }
    let owner_only = rules.settings.iter().any(|(_, it)| matches!(it, Setting::OwnerOnly));
    let about_owners = [
        ("sight", rules.sight.is_given()),
        ("predict", !rules.predicted.is_empty()),
        ("owner_only", owner_only),
    ];
    match about_owners.into_iter().find(|(_, is_given)| *is_given && !rules.owner.is_given()) {
        Some((rule, _)) => Err(RuleError::NoOwner(rule)),
        None => Ok(()),
    }
}

fn bind(rules: &Streaming, world: &World, entry: &SchemaEntry) -> TypeRule {
    let name = entry.name.as_str();
    let marker = |marker| world.raw_type(&markers::name_of(marker, name));
    let mut rule = TypeRule {
        name: name.into(),
        raw: world.raw_type(name).expect("the schema is this world's"),
        kind: entry.kind,
        form: None,
        policy: Policy::NotByDefault,
        is_owner_only: false,
        keeps_last: false,
        allow: marker(markers::ALLOW),
        prevent: marker(markers::PREVENT),
    };
    if name == Round::NAME || entry.kind == Kind::Component && !markers::is_marker(name) {
        rule.policy = Policy::ByDefault;
    }
    for (_, setting) in rules.settings.iter().filter(|(of, _)| *of == name) {
        match setting {
            Setting::Policy(policy) => rule.policy = *policy,
            Setting::Resource => rule.policy = Policy::ByDefault,
            Setting::OwnerOnly => rule.is_owner_only = true,
            Setting::KeepLast => rule.keeps_last = true,
            Setting::Conditional | Setting::Read => {}
        }
    }
    if rule.policy != Policy::NotByDefault || rule.allow.is_some() {
        rule.form = entry.shape.as_ref().map(Form::of);
    }
    rule
}

fn predicted_places(
    rules: &Streaming,
    types: &[TypeRule],
    schedule: &Schedule,
) -> Result<Vec<usize>, RuleError> {
    let is_on_client = |name: &str| {
        name == INPUTS || types.iter().any(|it| *it.name == *name && it.is_sent_by_default())
    };
    let mut places = Vec::new();
    for &system in &rules.predicted {
        let found = schedule.systems().iter().enumerate().find(|(_, it)| it.name == system);
        let (place, info) = found.ok_or(RuleError::UnknownSystem(system))?;
        if let Some(needs) = info.reads.iter().chain(&info.writes).find(|it| !is_on_client(it)) {
            return Err(RuleError::Unreplicated { system, needs: needs.clone() });
        }
        places.push(place);
    }
    places.sort_unstable();
    places.dedup();
    Ok(places)
}
