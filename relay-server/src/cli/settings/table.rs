//! Every setting. Its flag, its variable, its key in the file and its help all come from here.

use super::Settings;
use super::field::Field;

pub(super) const VARIABLE_PREFIX: &str = "RETICK_";

pub(super) struct Setting {
    /// As the config file spells it.
    pub(super) key: &'static str,
    pub(super) help: &'static str,
    pub(super) field: fn(&mut Settings) -> Field<'_>,
}

impl Setting {
    pub(super) fn all() -> impl Iterator<Item = &'static Self> {
        SECTIONS.iter().flat_map(|(_, settings)| *settings)
    }

    pub(super) fn named(key: &str) -> Option<&'static Self> {
        Self::all().find(|setting| setting.key == key)
    }

    /// Without its two dashes.
    pub(super) fn flag(&self) -> String {
        self.key.replace('_', "-")
    }

    pub(super) fn variable(&self) -> String {
        format!("{VARIABLE_PREFIX}{}", self.key.to_uppercase())
    }
}

/// `key: Kind(field) "help"` for each setting.
macro_rules! settings {
    ($($key:ident: $kind:ident($($field:ident).+) $help:literal)*) => {
        &[$(Setting {
            key: stringify!($key),
            help: $help,
            field: |settings| Field::$kind(&mut settings.$($field).+),
        }),*]
    };
}

pub(super) const SECTIONS: [(&str, &[Setting]); 6] = [
    ("Service", SERVICE),
    ("Admission", ADMISSION),
    ("Limits", LIMITS),
    ("Streaming", STREAMING),
    ("Browsers and WebSocket", WEB),
    ("Signalling", SIGNALLING),
];

const SERVICE: &[Setting] = settings! {
    bind: Listen(bind)
        "The UDP address to listen on; port 0 picks a free port [default: all interfaces, port 40000]"
    data_dir: Folder(data_dir)
        "The folder for keys, replays and reports [default: the platform's data folder]"
    game: Name(game)
        "Which of this program's games to serve [default: the first]"
    assets: Folder(assets)
        "A folder of the game's data, in place of the built-in; players need the same"
    public_addr: Public(public_addr)
        "Where players reach the relay, for tokens and the join command; its port defaults to the bound one"
    metrics: Listen(metrics)
        "A TCP address on which to serve /metrics, /healthz and /readyz"
    threads: Count(threads)
        "How many threads step rooms; 0 is one for each core"
    network_threads: Count(network_threads)
        "How many threads encrypt and send, up to 64; 0 is one for every four cores"
    grace_period: Time(grace_period)
        "How long running matches may go on after SIGTERM or Ctrl-C"
    record: Switch(record)
        "Record each match, which is what lets a restarted relay resume it"
    resume: Switch(resume)
        "At start, resume the matches that a killed relay left in the data folder"
    agones: Switch(agones)
        "Report to the Agones sidecar at AGONES_SDK_HTTP_PORT"
    agones_reservation: Time(agones_reservation)
        "How long a room that Agones has allocated is held for its first player"
};

const ADMISSION: &[Setting] = settings! {
    password: Secret(password)
        "The password of the whole relay. Other users of the machine can see a flag"
    password_file: File(password_file)
        "A file that holds that password"
    require_token: Switch(require_token)
        "Admit only players who have a connect token"
    token_key: Keys(token_keys)
        "The public key of a back end whose tokens are good here; there can be several"
};

const LIMITS: &[Setting] = settings! {
    max_players: Seats(max_players)
        "Seats in one room, bots included. The game's own limit applies too"
    max_spectators: Count(limits.spectators)
        "Spectators in one room"
    max_rooms: Limit(limits.rooms)
        "Rooms in all"
    max_rooms_per_address: Limit(limits.rooms_per_address)
        "Open rooms that one address has created"
    max_new_rooms_per_minute: Rate(limits.new_rooms_per_minute)
        "How fast one address creates rooms, after a burst of max_rooms_per_address"
    max_connections: Limit(limits.connections)
        "Connections in all"
    max_connections_per_address: Limit(limits.connections_per_address)
        "Connections from one address"
    exempt_loopback: Switch(limits.exempt_loopback)
        "Spare this machine's own clients the limits per address"
    max_message_bytes: MemorySize(limits.message_bytes)
        "One message from a client"
    max_inputs_per_second: Rate(limits.inputs_per_second)
        "Datagrams and messages from one client"
    max_snapshots_per_minute: Rate(limits.snapshots_per_minute)
        "Snapshots that one client can ask for"
    max_backlog_bytes: MemorySize(limits.backlog_bytes)
        "What one client has not read yet"
    max_total_backlog_bytes: MemorySize(limits.total_backlog_bytes)
        "What all clients together have not read yet"
    max_replay_bytes: DiskSize(limits.replay_bytes)
        "Disk for replays"
    max_report_bytes: DiskSize(limits.report_bytes)
        "Disk for desync reports"
    delete_old_replays: Switch(limits.delete_old_replays)
        "At max_replay_bytes, delete the oldest replays instead of recording no more"
    resume_age: Time(limits.resume_age)
        "The longest outage after which a match is still resumed"
    seat_reservation: Time(limits.seat_reservation)
        "How long a seat is kept for a player who lost the link"
    idle_limit: Time(limits.idle_limit)
        "How long a room can be idle before it is closed"
    min_spectator_delay: Time(limits.min_spectator_delay)
        "How far behind the match every spectator is, at least"
    stuck_after: Time(limits.stuck_after)
        "How long a thread can be stuck before the relay counts as unhealthy"
};

const STREAMING: &[Setting] = settings! {
    stream_only: Switch(stream_only)
        "Make every room stream-only: each client gets its own view, and hidden state stays here"
    max_stream_bytes_per_second: MemorySize(limits.stream_bytes_per_second)
        "The budget of one streamed client, up to 1MiB"
    max_view_delay: Time(limits.view_delay)
        "How far back an input can ask a game to look for its hit test"
    stream_after_desyncs: Count(stream_after_desyncs)
        "Move a simulating client to streaming after this many desyncs in a minute; 0 is never"
};

const WEB: &[Setting] = settings! {
    web: Listen(web.bind)
        "A TCP address for the WebSocket and the game's page, over HTTP and HTTPS"
    web_dir: Folder(web.folder)
        "The folder to serve there [default: web, if it has an index.html]"
    web_behind_proxy: Switch(web.is_behind_proxy)
        "Take each client's address from X-Forwarded-For. Only the proxy must reach --web"
    certificate: File(web.certificate)
        "A PEM chain to show to browsers, read again when it changes [default: short-lived ones of the relay's own]"
    certificate_key: File(web.certificate_key)
        "Its private key, as PEM [default: in the same file]"
    allowed_origin: Origins(web.origins)
        "A site whose pages may connect, such as https://example.com; there can be several [default: any]"
};

const SIGNALLING: &[Setting] = settings! {
    signal: Listen(signal)
        "A TCP address at which the peers of WebRTC matches meet; the URL's path names the room"
    signal_behind_proxy: Switch(signal_behind_proxy)
        "Take each peer's address from X-Forwarded-For. Only the proxy must reach --signal"
    max_signal_connections: Limit(signal_limits.connections)
        "Peers in all"
    max_signal_connections_per_address: Limit(signal_limits.connections_per_address)
        "Peers from one address"
    max_signal_rooms: Limit(signal_limits.rooms)
        "Rooms of peers"
    max_signal_peers: Limit(signal_limits.peers)
        "Peers in one room, spectators included"
    max_signal_message_bytes: MemorySize(signal_limits.message_bytes)
        "One message from a peer"
    max_signal_messages_per_second: Rate(signal_limits.messages_per_second)
        "Messages from one peer, after a burst of five seconds' worth"
    signal_idle_limit: Time(signal_limits.idle_limit)
        "How long a peer can be silent. matchbox sends a keep-alive every 10 s"
};
