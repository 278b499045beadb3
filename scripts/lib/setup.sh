# Installs what the scripts need. Source it from the repository's root.
# shellcheck shell=bash

readonly RUST_VERSION=1.95.0
# What X11 and Vulkan load at run time. Mesa draws without a graphics card too.
# shellcheck disable=SC2034
readonly WINDOW_PACKAGES=(
    libvulkan1 mesa-vulkan-drivers libxkbcommon-x11-0 libx11-xcb1 libxcursor1 libxi6 libxrandr2
)
# shellcheck disable=SC2034
readonly TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"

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
        as_root apt-get update -qq >&2
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
}

rust_is_recent() {
    local version
    version="$(rustc --version 2>/dev/null | cut -d' ' -f2)" || return 1
    [[ -n "$version" && "$(printf '%s\n' "$RUST_VERSION" "$version" | sort -V | head -n1)" == "$RUST_VERSION" ]]
}

# A toolchain that is too old is left as it is, and a newer one is put beside it.
need_rust() {
    need_packages build-essential
    local cargo_bin="${CARGO_HOME:-$HOME/.cargo}/bin"
    rust_is_recent || PATH="$cargo_bin:$PATH"
    PATH="$PATH:$cargo_bin"
    if rust_is_recent; then
        return
    fi
    if ! command -v rustup >/dev/null; then
        need_packages ca-certificates curl
        say "installing rustup"
        curl --proto '=https' --tlsv1.2 --silent --show-error --fail https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --default-toolchain none >&2
    fi
    export RUSTUP_TOOLCHAIN="$RUST_VERSION"
    if ! rust_is_recent; then
        say "installing Rust $RUST_VERSION"
        rustup toolchain install "$RUST_VERSION" --profile default >&2
    fi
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
