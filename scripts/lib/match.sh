# Plays a match between programs as a new user has them: in an empty folder, with an empty home.
# It runs on Linux, macOS (bash 3.2) and Git Bash. Set `work` to a folder that it may fill.
#
#   start_match LABEL SEATS RELAY...   starts the relay on loopback
#   join_harness NAME HARNESS...       each of these takes a seat
#   join_window SCREENSHOT CLIENT...
#   finish_match                       fails unless all checked every tick, and end on one CRC
#   stop_match                         for the EXIT trap
# shellcheck shell=bash disable=SC2154

readonly MATCH_TICKS=600 MATCH_LIMIT_SECONDS=240
match_processes=""

wrong() {
    printf 'FAILED: %s\n' "$*" >&2
    exit 1
}

# Checks an archive's checksum, unpacks it into an empty folder, and prints its programs' folder.
unpack() {
    local folder name sum=(sha256sum)
    command -v sha256sum >/dev/null || sum=(shasum -a 256)
    name="$(basename "$1")"
    (cd "$(dirname "$1")" && "${sum[@]}" -c "$name.sha256" >/dev/null) || wrong "$name does not match its checksum"
    folder="$(mktemp -d "$work/unpacked.XXXXXX")"
    case "$name" in
        *.zip) unzip -q "$1" -d "$folder" ;;
        *) tar -x -z -f - -C "$folder" <"$1" ;;
    esac || wrong "$name does not unpack"
    name="${name%.zip}"
    echo "$folder/${name%.tar.gz}"
}

# as_new_user NAME COMMAND...: starts it in the background, with its output in $match/NAME.out and .log.
as_new_user() {
    mkdir -p "$match/$1/home" "$match/$1/folder"
    : >"$match/$1.out"
    (
        cd "$match/$1/folder" || exit
        unset XDG_DATA_HOME XDG_CONFIG_HOME XDG_CACHE_HOME RUST_LOG "${!RETICK_@}"
        HOME="$match/$1/home" exec "${@:2}"
    ) >"$match/$1.out" 2>"$match/$1.log" &
    match_processes="$match_processes $!"
}

start_match() {
    match_label="$1" match_seats="$2" match_players="" match_screenshot="" match_address=""
    match_deadline=$((SECONDS + MATCH_LIMIT_SECONDS))
    match="$(mktemp -d "$work/match.XXXXXX")"
    as_new_user relay "${@:3}" --bind 127.0.0.1:0
    match_relay=$!
    while [[ -z "$match_address" ]]; do
        still_runs relay "$match_relay" || lose_match relay "did not start"
        match_address="$(tr -d '\r' <"$match/relay.out" | sed -n 's/^listening on //p')"
    done
}

join_harness() {
    join_match "$@" play
}

join_window() {
    local display=(env)
    [[ "$(uname)" != Linux ]] || display=(xvfb-run --auto-servernum --server-args="-screen 0 1280x720x24")
    match_screenshot="$1"
    rm -f "$match_screenshot"
    join_match window "${display[@]}" "${@:2}" --autoplay --screenshot "$match_screenshot"
}

join_match() {
    as_new_user "$@" --server "$match_address" --name "$1" --players "$match_seats" --ticks "$MATCH_TICKS" --json
    match_players="$match_players $1:$!"
}

finish_match() {
    local player name crc="" names=""
    for player in $match_players; do
        name="${player%:*}"
        while still_runs "$name" "${player#*:}"; do :; done
        wait "${player#*:}" || lose_match "$name" "ended with exit code $?"
        [[ "$(summary_of "$name" checked_ticks)" == "$MATCH_TICKS" ]] || lose_match "$name" "did not check every tick"
        [[ "${crc:=$(summary_of "$name" crc)}" =~ ^[0-9a-f]{8}$ ]] || lose_match "$name" "gave no CRC"
        [[ "$(summary_of "$name" crc)" == "$crc" ]] || lose_match "$name" "did not end on CRC $crc"
        names="$names, $name"
    done
    # A blank picture takes a few kilobytes.
    [[ -z "$match_screenshot" ]] || (($(wc -c <"$match_screenshot" || echo 0) > 50000)) ||
        lose_match window "drew no picture"
    kill -0 "$match_relay" || lose_match relay "did not last"
    stop_match
    printf '%-22s ok  CRC %s at tick %s: relay%s\n' "$match_label" "$crc" "$MATCH_TICKS" "$names"
}

stop_match() {
    local process running
    running="$(jobs -pr)"
    for process in $match_processes; do
        ! grep -qx "$process" <<<"$running" || kill "$process" 2>/dev/null || true
        wait "$process" 2>/dev/null || true
    done
    match_processes=""
}

still_runs() {
    ((SECONDS < match_deadline)) || lose_match "$1" "took over $MATCH_LIMIT_SECONDS s"
    kill -0 "$2" 2>/dev/null && sleep 0.2
}

summary_of() {
    tail -n1 "$match/$1.out" | sed -n "s/.*\"$2\": *\"\{0,1\}\([0-9a-f]*\).*/\1/p"
}

lose_match() {
    tail -n20 "$match"/*.out "$match"/*.log >&2
    wrong "$match_label: $1 $2"
}
