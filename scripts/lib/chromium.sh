# Drives headless Chromium through ChromeDriver, with curl and jq. Each shell has one browser.
# shellcheck shell=bash

readonly DRIVER_PORT=9515 DRIVER_TIMEOUT_SECONDS=120
readonly CHROMIUM_FLAGS=(
    --headless --no-first-run --disable-background-networking --disable-component-update
    --disable-sync --no-proxy-server --disable-dev-shm-usage --mute-audio "--window-size=960,680"
)

# webdriver METHOD PATH [JSON]: prints the answer's value, and fails if that is an error.
webdriver() {
    curl --silent --show-error --max-time "$DRIVER_TIMEOUT_SECONDS" --request "$1" --data "${3:-{\}}" \
        "http://127.0.0.1:$DRIVER_PORT$2" |
        jq --null-input --compact-output --raw-output 'input | .value |
            if type == "object" and has("stacktrace") then .message + "\n" | halt_error else . end'
}

# open_browser PREFERENCES FLAGS...: the preferences are a JSON object.
open_browser() {
    local flags=("${CHROMIUM_FLAGS[@]}" "${@:2}") wishes
    # Chromium's sandbox refuses root.
    ((EUID != 0)) || flags+=(--no-sandbox)
    # ChromeDriver would keep hidden tabs from being throttled.
    wishes="$(printf '%s\n' "${flags[@]}" | jq --raw-input --null-input --argjson prefs "$1" '
        {capabilities: {alwaysMatch: {
            "goog:loggingPrefs": {browser: "ALL"},
            "goog:chromeOptions": {args: [inputs], prefs: $prefs, excludeSwitches: [
                "disable-background-timer-throttling", "disable-backgrounding-occluded-windows"]}}}}')"
    session="/session/$(webdriver POST /session "$wishes" | jq --raw-output .sessionId)"
}

close_browser() {
    webdriver DELETE "$session" >/dev/null
    session=
}

# browser COMMAND [JSON]
browser() {
    webdriver POST "$session/$1" "${2:-}" >/dev/null
}

visit() {
    browser url "$(jq --null-input --arg url "$1" '{$url}')"
}

# devtools METHOD JSON
devtools() {
    browser goog/cdp/execute "{\"cmd\": \"$1\", \"params\": $2}"
}

# Prints the value of a JavaScript expression.
evaluate() {
    webdriver POST "$session/execute/sync" "$(jq --null-input --arg script "return $1" '{$script, args: []}')"
}

screenshot() {
    webdriver GET "$session/screenshot" | base64 --decode >"$1"
}

console_log() {
    webdriver POST "$session/se/log" '{"type": "browser"}' | jq --raw-output '.[] | "\(.level) \(.message)"'
}
