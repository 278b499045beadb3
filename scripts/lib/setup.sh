# Installs what the scripts need. Source it from the repository's root.
# shellcheck shell=bash

readonly RUST_VERSION=1.95.0
# What X11 and Vulkan load at run time, and what sound and gamepads are built against.
# Mesa draws without a graphics card too.
# shellcheck disable=SC2034
readonly WINDOW_PACKAGES=(
    libvulkan1 mesa-vulkan-drivers libxkbcommon-x11-0 libx11-xcb1 libxcursor1 libxi6 libxrandr2
    pkg-config libasound2-dev libudev-dev
)
# shellcheck disable=SC2034
readonly TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
# The relay and the harness with only what a match of the arena needs.
# shellcheck disable=SC2034
readonly RELAY_PROGRAMS=(
    -p retick-relay -p retick-check --no-default-features
    --features "retick-relay/arena,retick-check/arena,retick-check/net,retick-check/sim"
)

say() {
    printf '==> %s\n' "$*" >&2
}

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 2
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "there is no sudo here; run this as root, and try again: $*"
    fi
}

# On a system without apt, this only says what is needed.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu, so I assume that you have the like of: $*"
        return
    fi
    local package missing=()
    for package in "$@"; do
        if [[ "$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null)" != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} > 0)); then
        say "installing ${missing[*]}"
        # Two of these scripts may run at once, and apt would fail rather than wait.
        as_root flock --close /var/lib/apt apt-get update -qq >&2
        as_root flock --close /var/lib/apt env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
}

rust_version() {
    RUSTUP_AUTO_INSTALL=0 rustc --version 2>/dev/null | cut -d' ' -f2 || true
}

rust_is_recent() {
    [[ "$(printf '%s\n' "$RUST_VERSION" "$(rust_version)" | sort -V | head -n1)" == "$RUST_VERSION" ]]
}

# Uses that version from here on, and leaves the user's default toolchain as it is.
use_pinned_rust() {
    export RUSTUP_TOOLCHAIN="$RUST_VERSION"
    if [[ "$(rust_version)" != "$RUST_VERSION" ]]; then
        say "installing Rust $RUST_VERSION"
        rustup toolchain install "$RUST_VERSION" --profile default >&2
    fi
}

need_rust() {
    need_packages build-essential
    local cargo_home="${CARGO_HOME:-$HOME/.cargo}"
    rust_is_recent || PATH="$cargo_home/bin:$PATH"
    PATH="$PATH:$cargo_home/bin"
    if rust_is_recent; then
        return
    elif command -v rustup >/dev/null; then
        use_pinned_rust
        return
    fi
    need_packages ca-certificates curl
    say "installing Rust $RUST_VERSION"
    curl --proto '=https' --tlsv1.2 --silent --show-error --fail https://sh.rustup.rs |
        sh -s -- -y --no-modify-path --default-toolchain "$RUST_VERSION" >&2
    say "to use cargo in your own shell, run: . $cargo_home/env"
}

need_components() {
    command -v rustup >/dev/null || return 0
    local component installed
    installed="$(rustup component list --installed)"
    for component in "$@"; do
        grep -q "^$component" <<<"$installed" || rustup component add "$component" >&2
    done
}

# Installs a cargo subcommand, such as `llvm-cov`.
need_cargo_command() {
    if ! cargo "$1" --version >/dev/null 2>&1; then
        say "installing cargo-$1"
        cargo install --locked "cargo-$1" >&2
    fi
}
