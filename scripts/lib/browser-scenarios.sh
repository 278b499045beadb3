# browser-scenarios.sh PROGRAMS PAGE_DIR [window]: what scripts/test-browser runs in its namespace.
# shellcheck shell=bash
set -euo pipefail
# It changes the routing rules, which must not be the machine's.
((BASHPID == 1)) || { echo "error: only scripts/test-browser can run this" >&2 && exit 2; }
trap 'exit 130' INT TERM
source scripts/lib/chromium.sh
source scripts/lib/browser-rig.sh

readonly programs="$1" page="$2" mode="$3"
readonly TICKS=1200 SHORT_TICKS=60 ENDLESS_TICKS=100000 PLANTED_TICK=30
# A relay gives up a client that is silent for 10 s.
readonly STALL_SECONDS=6 FREEZE_SECONDS=12
readonly MARKUP='<img src=x onerror=hit=1>&amp;"'\''%41+#é'
patience_seconds=60

test_match() {
    start_match "$1" "$TICKS" "$PAGE?$2"
    agree_on_every_tick "$1"
    pass "over $1, $(page_result '.summary | "\(.checked_ticks) ticks are checked, and both end on CRC \(.crc)"')"
}

test_blocked_udp() {
    is "the count of blocked packets at first" "$(blocked_packets)" 0
    start_match blocked "$SHORT_TICKS" "$PAGE?relay=$BLOCKED_HOST:$PORT"
    agree_on_every_tick websocket
    check "the page tried UDP" test "$(blocked_packets)" -gt 0
    pass "with UDP blocked, the page connects over WebSocket with no help"
}

test_no_webtransport() {
    start_match insecure "$SHORT_TICKS" "http://$LAN_HOST:$PORT/?"
    agree_on_every_tick websocket
    is_refused "http://$LAN_HOST:$PORT/?transport=webtransport" 3 "https or localhost"
    devtools Page.addScriptToEvaluateOnNewDocument \
        '{"source": "if (location.search.includes(\"lacking\")) delete window.WebTransport"}'
    start_match lacking "$SHORT_TICKS" "$PAGE?"
    agree_on_every_tick websocket
    pass "a page that is no secure context, and a browser with no WebTransport, use WebSocket"
}

freeze() {
    browser goog/page/freeze
    sleep "$1"
    browser goog/page/resume
}

# The page's thread is busy, as in a very long frame, while the browser keeps its link alive.
stall() {
    evaluate "(end => { while (Date.now() < end); })(Date.now() + $1 * 1000)" >/dev/null
}

reload() {
    browser refresh
}

# recovers DISTURBANCE SECONDS CONDITION: it gets past the time that it lost.
recovers() {
    local second
    second="$(evaluate retickProgress.second)"
    "$1" "$2"
    await "window.retickProgress?.second > $second + $2 && retickProgress.snapshots.$3"
}

test_disturbed_tab() {
    start_match "disturbed-$1" "$ENDLESS_TICKS" "$PAGE?transport=$1"
    await "window.retickProgress?.second > 0"
    # A WebSocket loses nothing, so there it can run the missed ticks instead of taking a snapshot.
    recovers stall "$STALL_SECONDS" "join().match(/^Joined(,FellBehind)*$/)"
    recovers freeze "$FREEZE_SECONDS" "includes('Reconnected')"
    check "the page has not desynced" holds "!retickProgress.snapshots.includes('Healed')"
    local name
    name="$(evaluate retickProgress.name)"
    recovers reload 3 "join().match(/^Joined(,FellBehind)*$/)"
    is "the guest after a reload" "$(evaluate '[retickProgress.name, retickProgress.seat, retickProgress.transport].join()')" "$name,1,$1"
    is "how often the relay gave the kept seat back" "$(grep -c "reconnected room=\"disturbed-$1\"" "$HOME/relay-$PORT.log")" 2
    is "the count of desyncs at the relay" "$(grep -c "desync at.*room=\"disturbed-$1\"" "$HOME/relay-$PORT.log")" 0
    visit about:blank
    kill "$native"
    pass "over $1, a stalled tab catches up on its link, a frozen one by snapshot, and a reload returns to its seat"
}

relay_has_said() {
    grep -q "$1" "$HOME/relay-$PORT.log"
}

test_reloaded_window() {
    start_match reloaded $((3 * TICKS)) "$PAGE?quality=low"
    eventually "the match starts" relay_has_said 'match started room="reloaded"'
    browser refresh
    agree webtransport
    check "the relay gave the kept seat back" relay_has_said 'reconnected room="reloaded"'
    pass "a reload returns to its seat"
}

# Waits until the tab has a seat, and prints that and its name.
guest_of_tab() {
    await "window.retickProgress?.seat != null"
    evaluate "retickProgress.seat + ' ' + retickProgress.name"
}

switch_to_new_tab() {
    browser window "$(webdriver POST "$session/window/new" | jq '{handle}')"
}

test_tabs() {
    local first second
    visit "$PAGE?room=tabs&players=4"
    first="$(guest_of_tab)"
    switch_to_new_tab
    visit "$PAGE?room=tabs"
    second="$(guest_of_tab)"
    check "'$first' and '$second' are two guests" test "${first#* }" != "${second#* }" -a "${first% *}" != "${second% *}"
    switch_to_new_tab
    visit "$PAGE?room=tabs&name=ada"
    first="$(guest_of_tab)"
    switch_to_new_tab
    visit "$PAGE?room=tabs&name=ada"
    is "the seat of the same name in another tab" "$(guest_of_tab)" "$first"
    pass "each tab is a guest of its own, and a name finds its seat from any tab"
}

# Its timers ring once a second, so only the link's events can keep it up to date.
test_hidden_tab() {
    local tab
    tab="$(webdriver GET "$session/window")"
    start_match hidden $((8 * SHORT_TICKS)) "$PAGE?"
    await "window.retickProgress?.seat != null"
    evaluate "document.onvisibilitychange = () => document.hidden ? window.hiddenAt = retickProgress.second : window.endedHidden = 'retickResult' in window" >/dev/null
    switch_to_new_tab
    eventually "the native client ends" test -s "$native_output"
    sleep 3
    browser window "{\"handle\": \"$tab\"}"
    agree_on_every_tick webtransport
    check "the tab was hidden from mid-match to the end" holds "hiddenAt < 8 && endedHidden"
    pass "a hidden tab stays in the match"
}

test_denied_storage() {
    open_browser '{"profile.default_content_setting_values.cookies": 2}'
    start_match denied "$SHORT_TICKS" "$PAGE?name=ada"
    agree_on_every_tick webtransport
    is "what storage does" "$(evaluate '(() => { try { localStorage } catch (error) { return error.name } })()')" SecurityError
    pass "with storage denied, the page plays all the same"
}

test_origins() {
    local hashes
    hashes="$(curl --silent "http://localhost:$STRICT_PORT/retick/relay.json" | jq --raw-output '.certificate_hashes | join(",")')"
    local quic="quic=127.0.0.1:$STRICT_PORT&cert=$hashes"
    is_refused "$PAGE?relay=127.0.0.1:$STRICT_PORT" 3 "does not admit pages from ${PAGE%/}. "
    is_refused "$PAGE?$quic" 3 "does not admit pages from ${PAGE%/}"
    is "what a WebSocket from that origin does" "$(evaluate "new Promise(done => {
        const socket = new WebSocket('ws://127.0.0.1:$STRICT_PORT/retick/socket');
        socket.onopen = socket.onerror = event => done(event.type);
    })")" error
    start_match allowed "$SHORT_TICKS" "http://127.0.0.1:$PORT/?relay=127.0.0.1:$STRICT_PORT" "$STRICT_PORT"
    agree_on_every_tick webtransport
    start_match pinned "$SHORT_TICKS" "$SECURE_PAGE?$quic" "$STRICT_PORT"
    agree_on_every_tick webtransport
    pass "an origin that is not allowed is refused on each transport, and those that are allowed play"
}

test_errors() {
    is_refused "$SECURE_PAGE?relay=$LAN_HOST:$PORT" 3 "mixed content"
    is_refused "$PAGE?quic=127.0.0.1:$PORT&cert=$(printf '%064d' 0)" 3 "has expired"
    is_refused "$PAGE?relay=127.0.0.1:$((SECURE_PORT + 1))" 3 "no relay is running there"
    is_refused "$PAGE?relay=https://127.0.0.1:$PORT" 3 "no answer over HTTPS"
    is_refused "$PAGE?players=many" 2 "players"
    local transport
    visit "$PAGE?room=locked#password=right"
    await "window.retickProgress?.seat != null"
    switch_to_new_tab
    for transport in webtransport websocket; do
        is_refused "$PAGE?room=locked&transport=$transport#password=wrong" 3 "password"
    done
    pass "mixed content, a wrong hash, a missing relay, a bad link and a wrong password each give an error that says what to do"
}

test_markup() {
    start_match "$MARKUP" $((3 * SHORT_TICKS)) "$PAGE?enquire&name=$(encode "$MARKUP")"
    agree_on_every_tick webtransport
    if [[ "$mode" != window ]]; then
        is "the name that the relay has" "$(evaluate 'retickProgress.players[1]')" "$MARKUP"
        is "the room that an enquiry finds" "$(evaluate 'retickProgress.rooms.find(it => it[0] == "<")')" "$MARKUP"
    fi
    check "no markup was run" holds "!window.hit && !document.querySelector('img[src=x]')"
    pass "a room and a name full of markup stay text"
}

keep_busy() {
    evaluate "setInterval(() => { for (const end = Date.now() + 50; Date.now() < end; ); })" >/dev/null
}

# Chromium can crash if a stream is reset while its page is busy.
test_busy_at_the_end() {
    local round
    for round in 1 2 3; do
        start_match "busy-$round" "$SHORT_TICKS" "$PAGE?"
        keep_busy
        agree_on_every_tick webtransport
    done
    visit about:blank
    pass "a page that is busy when its session ends survives it"
}

test_stream() {
    start_match stream $((5 * SHORT_TICKS)) "$PAGE?stream"
    await_match
    is "the streamed page's end" "$(page_result '"\(.exit) " + (.summary | "\(.mode) \(.last_tick) \(.desyncs) \(.checked_ticks > 0)")')" \
        "0 stream $ticks 0 true"
    pass "a page can be streamed"
}

test_certificate() {
    is "the count of hashes with a real certificate" "$(curl --silent --cacert "$HOME/chain.pem" \
        --resolve "$NAMED_HOST:$SECURE_PORT:127.0.0.1" "${SECURE_PAGE}retick/relay.json" | jq '.certificate_hashes | length')" 0
    start_match wss "$SHORT_TICKS" "${SECURE_PAGE/https/http}?transport=websocket" "$SECURE_PORT"
    agree_on_every_tick websocket
    is "the scheme that plain HTTP leads to" "$(evaluate location.protocol)" https:
    start_match https "$SHORT_TICKS" "$SECURE_PAGE?" "$SECURE_PORT"
    agree_on_every_tick webtransport
    start_match elsewhere "$SHORT_TICKS" "$PAGE?relay=$NAMED_HOST:$SECURE_PORT&transport=websocket" "$SECURE_PORT"
    agree_on_every_tick websocket
    pass "with a certificate from files, the page comes over https and plays over wss and WebTransport"
}

test_planted_desync() {
    devtools Browser.setDownloadBehavior "{\"behavior\": \"allow\", \"downloadPath\": \"$HOME\"}"
    start_match planted $((3 * SHORT_TICKS)) "$PAGE?plant=$PLANTED_TICK&transport=$1"
    await_match
    ! ended_alike || check "the check of a match fails on a planted desync" false
    is "the page's exit code and reported tick" "$(page_result '"\(.exit) \(.summary.reports[0].tick)"')" "1 $PLANTED_TICK"
    local report="$HOME/client-tick-$PLANTED_TICK.report" component
    component="$(page_result '.summary.reports[0].component')"
    evaluate "document.getElementById('save').click()" >/dev/null
    eventually "the report is downloaded" test -s "$report"
    check "the report names $component" grep -qF -- "$component" <("$programs/retick-check" inspect "$report")
    rm "$report"
    pass "over $1, a planted desync in $component fails the check, and its report can be saved"
}

# Each lane is a browser of its own.
lane_matches() {
    test_match webtransport ""
    test_origins
    test_markup
    test_planted_desync webtransport
    test_planted_desync websocket
    test_busy_at_the_end
}

lane_fallbacks() {
    test_match websocket transport=websocket
    test_blocked_udp
    test_no_webtransport
    test_certificate
    test_stream
    test_hidden_tab
}

lane_webtransport_tab() {
    test_disturbed_tab webtransport
    test_errors
}

lane_websocket_tab() {
    test_disturbed_tab websocket
    test_tabs
    close_browser
    test_denied_storage
}

# Drawing without a graphics card takes every core, so these take turns.
lane_window() {
    test_match webtransport quality=low
    screenshot "$HOME/webtransport.png"
    test_match websocket "quality=low&transport=websocket"
    screenshot "$HOME/websocket.png"
    test_blocked_udp
    test_reloaded_window
    test_markup
    is_refused "$PAGE?quality=$(encode "$MARKUP")" 2 quality
    check "an error that quotes markup runs none" holds "!window.hit && !document.querySelector('img[src=x]')"
    is_refused "$PAGE?relay=127.0.0.1:$STRICT_PORT&autoplay" 3 "does not admit pages"
    pass "a refused origin is explained"
}

make_network
make_certificate
chromedriver "--port=$DRIVER_PORT" >"$HOME/chromedriver.log" 2>&1 &
start_relay "$PORT"
start_relay "$STRICT_PORT" --allowed-origin "http://127.0.0.1:$PORT" --allowed-origin "${SECURE_PAGE%/}"
start_relay "$SECURE_PORT" --certificate "$HOME/chain.pem" --certificate-key "$HOME/key.pem"
eventually "ChromeDriver starts" grep -q "started successfully" "$HOME/chromedriver.log"

lanes=(matches fallbacks webtransport_tab websocket_tab) drawing_flags=(--disable-gpu) jobs=() failed=0
if [[ "$mode" == window ]]; then
    lanes=(window) drawing_flags=(--use-angle=swiftshader --enable-unsafe-swiftshader) patience_seconds=240
fi
for lane in "${lanes[@]}"; do
    (
        open_browser '{}' "${trust_flags[@]}" "${drawing_flags[@]}"
        "lane_$lane"
        close_browser
    ) &
    jobs+=($!)
done
for job in "${jobs[@]}"; do
    wait "$job" || failed=$((failed + 1))
done
touch "$HOME/passed"
echo "$(wc -l <"$HOME/passed") passed, $failed failed, in $SECONDS s"
((failed == 0))
