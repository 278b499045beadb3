//! Shows a Retick simulation in Bevy. State flows one way, and only input flows back.
//!
//! Add the [`BridgePlugin`], say how simulated types look with [`MirrorApp`], and insert a
//! [`Session`] with a [`Driver`]. The view code is the same under every driver.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use retick::Setup;
//! use retick_arena::{Arena, Body, Button, Config, Controls, Health};
//! use retick_bridge::prelude::*;
//!
//! fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut input: ResMut<LocalInput<Arena>>) {
//!     input.submit(Controls::default().with_if(Button::Jump, keys.just_pressed(KeyCode::Space)));
//! }
//!
//! let driver = LocalDriver::start(Arena::default(), Setup::new(2, 7, Config::default()))?;
//! App::new()
//!     .add_plugins((DefaultPlugins, BridgePlugin::<Arena>::default()))
//!     .mirror::<Health>()
//!     .interpolate(2.0, |body: &Body| Transform::from_translation(body.position.to_f32().into()))
//!     .add_systems(PreUpdate, read_keys.in_set(BridgeSystems::Input))
//!     .insert_resource(Session::new(driver))
//!     .run();
//! # Ok::<(), retick::SetupError>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | play offline, through a relay, or watch a replay | [`LocalDriver`], [`RelayDriver`], [`ReplayDriver`] |
//! | draw state, and move it smoothly | [`MirrorApp`], [`MotionApp`] |
//! | play sounds and effects once | [`GameEvent`] |
//! | show a lobby, a result or an error | [`MatchLobby`], [`RoundEnded`], [`SessionStatus`], [`SessionError`] |

#[cfg(feature = "app-checksum")]
mod app_checksum;
mod bulletin;
#[cfg(feature = "cli")]
pub mod cli;
mod confirmed;
mod departures;
mod desync;
mod driver;
mod error;
mod events;
mod impls;
mod input;
mod lobby;
mod messages;
mod mirror;
mod motion;
#[cfg(feature = "overlay")]
mod overlay;
mod plugin;
mod sealed;
mod session;
mod status;
mod timeline;
mod view_changes;

#[cfg(feature = "app-checksum")]
pub use app_checksum::{
    AppChecksumPlugin, AppChecksums, ChecksumApp, ChecksumComparison, ChecksumDifference,
    ChecksumError, ChecksumKey, ChecksumRecord, DifferenceKind,
};
pub use confirmed::{ConfirmedStep, ConfirmedTick, ConfirmedUpdate};
pub use desync::DesyncReported;
pub use driver::{Backlog, Driver, Frame, LocalDriver, Notice, RelayDriver, ReplayDriver};
#[cfg(feature = "p2p")]
pub use driver::{
    GgrsBridgePlugin, GgrsDriver, PeerDriver, PeerPlugin, StepSimulation, SyncTestDriver,
};
pub use error::SessionError;
pub use events::{EventCancelled, EventConfirmed, EventId, GameEvent};
pub use input::LocalInput;
pub use lobby::{Choice, MatchLobby};
pub use messages::{Rewound, RoundEnded, TimelineReset};
pub use mirror::{EntityMap, Links, MirrorApp, Sim, SimEntity, SimRes, Vanished};
pub use motion::{
    Blend, ConfirmedView, Corrections, Interpolation, MotionApp, MotionSettings, Timelines,
};
#[cfg(feature = "overlay")]
pub use overlay::{Corner, Overlay, OverlayPlugin};
pub use plugin::{BridgePlugin, BridgeSystems};
pub use retick_connection::{
    self as connection, ClientOptions, ClientStats, DataDir, InputDelay, Lobby, Mode,
    Name as PlayerName, RoomRequest,
};
#[cfg(feature = "p2p")]
pub use retick_p2p as p2p;
#[cfg(feature = "host")]
pub use retick_relay::{Relay, RelayOptions, StartError};
pub use retick_transport::memory::MemoryConnector;
pub use session::Session;
pub use status::{ConnectionState, NetworkStats, SessionStatus};
pub use timeline::Timeline;
pub use view_changes::ViewChanged;

/// What most views need. None of it clashes with Bevy's prelude, but `retick`'s does, so keep a
/// game's rules and its view in separate modules.
pub mod prelude {
    #[cfg(feature = "overlay")]
    pub use crate::OverlayPlugin;
    pub use crate::{
        BridgePlugin, BridgeSystems, ClientOptions, ConnectionState, DesyncReported, GameEvent,
        LocalDriver, LocalInput, MatchLobby, MirrorApp, MotionApp, PlayerName, RelayDriver,
        ReplayDriver, RoomRequest, RoundEnded, Session, SessionError, SessionStatus, Sim,
        SimEntity, SimRes, Timeline,
    };
}
