//! The protocol's sizes, windows and time-outs.

use std::time::Duration;

use retick::Tick;

/// No datagram is longer, so that each fits one packet on any path.
pub const MAX_DATAGRAM_BYTES: usize = 1024;
/// The longest ordered message that a relay reads. A hello holds the game's identity.
pub const MAX_CLIENT_MESSAGE_BYTES: usize = 256 << 10;
/// The longest ordered message that a client reads. A snapshot is one message.
pub const MAX_RELAY_MESSAGE_BYTES: usize = 16 << 20;
/// The longest name of a player or a room, in UTF-8.
pub const MAX_NAME_BYTES: usize = 64;
/// The longest text of a close reason, in UTF-8.
pub const MAX_REASON_BYTES: usize = 512;
/// The longest label of a machine, in UTF-8.
pub const MAX_LABEL_BYTES: usize = 64;
/// Events that nobody takes are dropped beyond this, oldest first.
pub const MAX_QUEUED_EVENTS: usize = 1024;
/// While this much output waits to be taken, no more datagrams are made.
pub(crate) const MAX_QUEUED_TRANSMITS: usize = 1024;
/// How many seats one connection can play.
pub const MAX_LOCAL_PLAYERS: u8 = 8;
/// How many spectators a room takes unless told otherwise.
pub const DEFAULT_MAX_SPECTATORS: usize = 32;

/// How long a client waits for the relay's first answer.
pub(crate) const ANSWER_TIMEOUT: Duration = Duration::from_secs(4);
/// How long a relay waits for a new link to prove its key.
pub const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a snapshot may take to arrive.
pub(crate) const SNAPSHOT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long either end bears silence from the other.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a full room waits for its players to load the first snapshot.
pub(crate) const READY_TIMEOUT: Duration = Duration::from_secs(3);
/// The least time from the start of a match to its first tick, in which clients set their clocks.
pub(crate) const START_DELAY: Duration = Duration::from_millis(300);
/// The longest that a creator can have a round run on after its outcome.
pub const MAX_ROUND_PAUSE: Duration = Duration::from_secs(60);
/// How long a client waits for an overtaken datagram before it asks for its CRC again.
pub(crate) const REORDER_WINDOW: Duration = Duration::from_millis(50);
/// How long a seat is kept for a player whose connection failed, unless told otherwise.
pub const SEAT_RESERVATION: Duration = Duration::from_secs(60);
/// How long a room stays after its last tick, so that every client can check that tick.
pub const END_LINGER: Duration = Duration::from_secs(10);
/// The time between datagrams while no ticks run.
pub const IDLE_INTERVAL: Duration = Duration::from_millis(100);
/// The time between a client's reports of its ping and rollbacks.
pub const REPORT_INTERVAL: Duration = Duration::from_millis(500);
/// How often a running room tells its clients what its ticks cost.
pub const TICK_TIME_INTERVAL: Duration = Duration::from_secs(1);
/// A room that is polled later than this moves its schedule instead of rushing through ticks.
pub(crate) const MAX_RELAY_LAG: Duration = Duration::from_millis(500);
/// The most input delay that a client chooses, unless its prediction limit calls for more.
pub const MAX_ADAPTIVE_DELAY: Duration = Duration::from_millis(70);

/// How far a client runs beyond the confirmed inputs unless told otherwise.
pub const DEFAULT_PREDICTION_TICKS: u32 = 32;
/// The highest prediction limit.
pub const MAX_PREDICTION_TICKS: u32 = 120;
/// The highest fixed input delay.
pub const MAX_INPUT_DELAY_TICKS: u32 = 30;
/// One poll of a client runs at most this many steps more than its prediction limit.
pub const CATCH_UP_TICKS: u32 = 16;
/// One poll of a room closes at most this many ticks.
pub(crate) const MAX_CLOSED_PER_POLL_TICKS: u64 = 8;
/// How far beyond its last closed tick a room accepts inputs.
pub(crate) const MAX_INPUT_LEAD_TICKS: u64 = 160;
/// How many of a seat's inputs for open ticks a room forwards.
pub(crate) const MAX_EARLY_TICKS: u64 = 8;
/// How many unacknowledged ticks a room repeats before it sends them on the ordered channel.
pub(crate) const MAX_REPEATED_TICKS: u64 = 64;
/// How many lost CRCs one datagram asks for.
pub(crate) const MAX_MISSING_CRCS: u64 = 32;
/// A client whose checks are further behind the relay than this takes a snapshot.
pub(crate) const FAR_BEHIND_TICKS: u64 = 240;
/// How many confirmed ticks a client holds.
pub(crate) const MAX_BUFFERED_TICKS: u64 = 1024;
/// How many ticks' CRCs a room can send again.
pub(crate) const RETAINED_CRC_TICKS: u64 = 1024;
/// How many confirmed states each end keeps, so that a mismatch can still be examined.
pub(crate) const RETAINED_STATE_TICKS: u32 = 128;
/// The latest tick at which a match can start. From there, no match lives to see its ticks wrap.
pub const MAX_START_TICK: Tick = Tick(1 << 62);

/// How many snapshots a client gets without waiting, for joining and healing together.
pub(crate) const FREE_SNAPSHOTS: u32 = 4;
/// The wait for its next one. It doubles with each, and reconnecting does not reset it.
pub(crate) const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(500);
/// The longest that this wait gets.
pub(crate) const MAX_SNAPSHOT_INTERVAL: Duration = Duration::from_secs(8);
/// For each such time that a client goes without a snapshot, one of its earlier ones is forgotten.
pub(crate) const SNAPSHOT_MEMORY: Duration = Duration::from_secs(10);
/// A room welcomes twice as many new names at once as it has places, and then one in this time.
/// Players and spectators are counted apart.
pub const NEWCOMER_INTERVAL: Duration = Duration::from_secs(2);
/// How many clients' waits a room remembers.
pub(crate) const MAX_REMEMBERED_CLIENTS: usize = 256;

/// How many desyncs one [`Predictor`](crate::Predictor) diagnoses before it must wait for a refill.
pub const MAX_CLIENT_INQUIRIES: u8 = 3;
/// How many inquiries a room grants to one seat before a refill, whoever sits there. Spectators
/// count as one seat.
pub(crate) const MAX_SEAT_INQUIRIES: u32 = 3;
/// While a room's seats have this many inquiries spent, it grants one only to a seat with none.
pub const MAX_ROOM_INQUIRIES: u32 = 12;
/// In each such time, a client and a seat get one spent inquiry back.
pub const INQUIRY_REFILL_INTERVAL: Duration = Duration::from_secs(180);
/// A client has one inquiry open at a time, and a room this many. The others wait their turn.
pub(crate) const MAX_OPEN_INQUIRIES: usize = 4;
/// How long an inquiry may take, its wait included.
pub const INQUIRY_TIMEOUT: Duration = Duration::from_secs(10);
/// How often a room saves its world, to rebuild any tick whose CRC it still has.
pub(crate) const KEYFRAME_INTERVAL_TICKS: u64 = 256;
/// One poll of a room runs at most this many steps to rebuild a tick.
pub(crate) const MAX_REBUILT_PER_POLL_TICKS: usize = 8;
/// An audit reads state that the tick did not, which a relay with many rooms has in no cache.
pub(crate) const ROOM_AUDIT_INTERVAL_TICKS: u64 = 4;
/// The least time between two [`Untracked`](crate::RoomEvent::Untracked) events of a room.
pub const UNTRACKED_INTERVAL: Duration = Duration::from_secs(60);

/// A room stops recording when more of the replay than this waits to be taken.
pub const MAX_QUEUED_REPLAY_BYTES: usize = 32 << 20;

/// How many members a roster lists.
pub const MAX_ROSTER_MEMBERS: usize = 128;
/// A roster leaves out a build or a report that is longer.
pub(crate) const MAX_ROSTER_PART_BYTES: usize = 32 << 10;
/// How long a client that asked for the roster waits after its last tick for the others to finish.
pub const ROSTER_LINGER: Duration = Duration::from_secs(30);
/// A room hands over each tick of its replay within this time, or at once if ticks are longer.
pub const REPLAY_INTERVAL: Duration = Duration::from_millis(400);
/// How long a resumed match waits for its other players once the first is back.
pub const RESUME_WAIT: Duration = Duration::from_secs(5);

/// The longest encoding of a loadout.
pub const MAX_LOADOUT_BYTES: usize = 256;
/// The longest encoding of a config in a room with a lobby.
pub const MAX_LOBBY_CONFIG_BYTES: usize = 4 << 10;
/// The least time between two lobby messages from a client, or to it.
pub(crate) const CHOICE_INTERVAL: Duration = Duration::from_millis(100);
/// The most that a lobby which keeps changing costs each member.
pub(crate) const MAX_LOBBY_BYTES_PER_SECOND: u32 = 16 << 10;
/// How long a player's inputs must be missing for a bot to stand in, where bots do.
pub const STAND_IN_DELAY: Duration = Duration::from_secs(1);
/// How long a room waits for its match or for a rematch, unless told otherwise.
pub const DEFAULT_IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);
/// The longest that spectators can be kept behind the match.
pub const MAX_SPECTATOR_DELAY: Duration = Duration::from_secs(10 * 60);
/// How many datagrams and messages a room takes from one client, unless told otherwise.
pub const DEFAULT_MAX_INPUTS_PER_SECOND: u32 = 1000;
/// How many snapshots one connection may ask for, unless the room is told otherwise.
pub const DEFAULT_MAX_SNAPSHOTS_PER_MINUTE: u32 = 30;

/// How many bytes a room sends each streamed client in a second, unless told otherwise.
pub const DEFAULT_STREAM_BYTES_PER_SECOND: u32 = 64 << 10;
/// No budget is less than this for each tick, since the datagrams' headers would use it all up.
pub const MIN_STREAM_BYTES_PER_TICK: u32 = 32;
/// The longest view delay that a room confirms, unless told otherwise.
pub const DEFAULT_MAX_VIEW_DELAY: Duration = Duration::from_millis(400);
/// After how many desyncs a room moves a client to streaming, unless told otherwise.
pub const DEFAULT_STREAM_AFTER_DESYNCS: u32 = 3;
/// For how long a desync counts towards that.
pub const DESYNC_MEMORY: Duration = Duration::from_secs(60);
/// An update that needs more datagrams than this goes on the ordered channel.
pub(crate) const MAX_UPDATE_PARTS: usize = 3;
/// Of how many unfinished updates a client keeps the parts.
pub(crate) const MAX_UNFINISHED_UPDATES: usize = 16;
/// One poll of a streamed client applies at most this many updates.
pub(crate) const MAX_APPLIED_PER_POLL_UPDATES: usize = 16;
/// How many rounds' results a streamed client keeps for the updates that it has yet to apply.
pub(crate) const MAX_TOLD_RESULTS: usize = 16;
