# Turns a wasm file into a module that a page can import. Source it after setup.sh.
#
#   need_bindgen                          builds the tool, which make_module also does
#   make_module WASM_FILE OUT_DIR NAME    writes NAME.js, whose default export loads NAME_bg.wasm
#
# The tool is tools/bindgen, unless a wasm-bindgen of the right version is installed.
# shellcheck shell=bash

readonly BINDGEN_DIR="$TARGET_DIR/bindgen"

# locked_version LOCK_FILE CRATE
locked_version() {
    sed -n "/^name = \"$2\"\$/{n;s/^version = \"\(.*\)\"\$/\1/p;}" "$1"
}

has_installed_bindgen() {
    [[ "$(wasm-bindgen --version 2>/dev/null)" == "wasm-bindgen $(locked_version Cargo.lock wasm-bindgen)" ]]
}

need_bindgen() {
    ! has_installed_bindgen || return 0
    local version
    version="$(locked_version Cargo.lock wasm-bindgen)"
    [[ "$(locked_version tools/bindgen/Cargo.lock wasm-bindgen-cli-support)" == "$version" ]] ||
        fail "Cargo.lock has wasm-bindgen $version: put that version in tools/bindgen/Cargo.toml, and run cargo check there"
    [[ -x "$BINDGEN_DIR/debug/retick-bindgen" ]] || say "building wasm-bindgen's tool"
    cargo build --quiet --locked --manifest-path tools/bindgen/Cargo.toml --target-dir "$BINDGEN_DIR"
}

make_module() {
    if has_installed_bindgen; then
        wasm-bindgen --target web --no-typescript --remove-name-section --remove-producers-section \
            --out-dir "$2" --out-name "$3" "$1"
    else
        need_bindgen
        "$BINDGEN_DIR/debug/retick-bindgen" "$@"
    fi
}
