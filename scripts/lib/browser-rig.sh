# The network, the relays and the checks of browser-scenarios.sh. Its files go in HOME.
# shellcheck shell=bash disable=SC2034,SC2154

# All are this host. The first is no secure context, and UDP to the second is lost.
readonly LAN_HOST=10.79.0.1 BLOCKED_HOST=10.79.0.2 NAMED_HOST=relay.test
# Each relay has one number for its UDP and its TCP port.
readonly PORT=40000 STRICT_PORT=40001 SECURE_PORT=40002
readonly PAGE="http://localhost:$PORT/" SECURE_PAGE="https://$NAMED_HOST:$SECURE_PORT/"

# UDP to the blocked host leaves by a cable with nobody at its other end. So the sender gets no
# error, as behind a firewall that drops it.
make_network() {
    ip link set lo up
    ip address add "$LAN_HOST/32" dev lo
    ip address add "$BLOCKED_HOST/32" dev lo
    ip link add name drain type veth peer name nobody
    # IPv6 would send packets of its own down it.
    [[ ! -d /proc/sys/net/ipv6 ]] || echo 1 >/proc/sys/net/ipv6/conf/drain/disable_ipv6
    ip link set nobody up
    ip link set drain up
    ip neighbour add "$BLOCKED_HOST" lladdr 02:00:00:00:00:01 dev drain
    ip route add "$BLOCKED_HOST" dev drain src "$LAN_HOST" table 79
    ip rule add priority 1 to "$BLOCKED_HOST" ipproto udp lookup 79
    ip rule add priority 2 lookup local
    ip rule delete priority 0
}

blocked_packets() {
    ip -json -stats link show drain | jq '.[0].stats64.tx.packets'
}

# Sets `trust_flags`, with which Chromium takes it as it would one from a public authority.
make_certificate() {
    openssl req -x509 -newkey rsa:2048 -nodes -days 90 -subj "/CN=$NAMED_HOST" \
        -addext "subjectAltName=DNS:$NAMED_HOST" -addext basicConstraints=CA:FALSE \
        -keyout "$HOME/key.pem" -out "$HOME/chain.pem" 2>/dev/null
    local hash
    hash="$(openssl pkey -in "$HOME/key.pem" -pubout -outform der | openssl sha256 -binary | base64)"
    trust_flags=("--ignore-certificate-errors-spki-list=$hash" --webtransport-developer-mode
        "--host-resolver-rules=MAP $NAMED_HOST 127.0.0.1")
}

# start_relay PORT FLAGS...
start_relay() {
    "$programs/retick-relay" --bind "[::]:$1" --web "[::]:$1" --web-dir "$page" \
        --data-dir "$HOME/relay-$1" "${@:2}" >"$HOME/relay-$1.log" 2>&1 &
    eventually "the relay on port $1 starts" grep -qs "^web on" "$HOME/relay-$1.log"
}

check() {
    "${@:2}" && return
    {
        tail -n 15 "$HOME"/relay-*.log ${native_output:+"$native_output" "${native_output%.out}.log"} || true
        [[ -z "${session:-}" ]] || { console_log | tail -n 20 && evaluate document.body.innerText; } || true
        printf 'FAILED: %s\n' "$1"
    } >&2
    exit 1
}

pass() {
    printf 'ok: %s\n' "$*" | tee -a "$HOME/passed"
}

is() {
    check "$1 is $3, not $2" test "$2" = "$3"
}

retry() {
    local deadline=$((SECONDS + patience_seconds))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.3
    done
}

eventually() {
    check "$1" retry "${@:2}"
}

holds() {
    [[ "$(evaluate "Boolean($1)")" == true ]]
}

# Waits for a JavaScript condition, or for the page's end, after which it cannot come true.
await() {
    eventually "in the page, $1" holds "($1) || window.retickResult"
    check "before the page ends, $1" holds "$1"
}

# Prints a part of the page's result, by a jq filter.
page_result() {
    evaluate window.retickResult | jq --raw-output "$1"
}

native_result() {
    tail -n 1 "$native_output" | jq --raw-output "$1"
}

encode() {
    jq --null-input --raw-output --arg text "$1" '$text | @uri'
}

# start_match ROOM TICKS URL [PORT]: the native client creates the room, and the page joins it.
start_match() {
    ticks="$2" native_output="$HOME/native-$BASHPID.out"
    local log="$HOME/native-$BASHPID.log"
    : >"$log"
    "$programs/retick-check" play --json --server "127.0.0.1:${4:-$PORT}" --room "$1" --name native \
        --ticks "$ticks" --seed 1 --data-dir "$HOME/native" >"$native_output" 2>"$log" &
    native=$!
    eventually "the native client joins $1" grep -q "joined in" "$log"
    visit "$3&room=$(encode "$1")&ticks=$ticks&seed=2&autoplay"
}

await_match() {
    await window.retickResult
    is "the page's error" "$(page_result .error)" null
    check "the native client exits 0" wait "$native"
}

# Both ended at the last tick, in seats of their own, with no desync and the same CRC.
ended_alike() {
    local wanted
    wanted="$ticks 0 $(native_result .crc)"
    [[ "$(native_result '"\(.seat) \(.last_tick) \(.desyncs) \(.crc)"')" == "0 $wanted" &&
        "$(page_result '"\(.exit) " + (.summary | "\(.seat) \(.last_tick) \(.desyncs) \(.crc)")')" == "0 1 $wanted" ]]
}

# agree TRANSPORT
agree() {
    await_match
    check "the page and the native client end alike" ended_alike
    is "the page's transport" "$(page_result .summary.transport)" "$1"
}

# agree_on_every_tick TRANSPORT
agree_on_every_tick() {
    agree "$1"
    is "the count of ticks that the page checked" "$(page_result .summary.checked_ticks)" "$ticks"
    is "the count of ticks that the native client checked" "$(native_result .checked_ticks)" "$ticks"
}

# is_refused URL EXIT WORDS: the page ends with that code, and an error that has those words.
is_refused() {
    visit "$1"
    await window.retickResult
    is "the exit code of $1" "$(page_result .exit)" "$2"
    check "the error of $1 says: $3" grep -qF -- "$3" <(page_result .error)
}
