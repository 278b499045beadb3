# Builds and runs Rust programs for other platforms, and installs what that takes. Source it after
# setup.sh. A PLATFORM is one of: native, aarch64, wasm32, windows, macos.
#
#   build_for PLATFORM CARGO_ARGS...    cargo build
#   check_for PLATFORM CARGO_ARGS...    cargo check, which is all that macos allows
#   output_dir PLATFORM [PROFILE]       prints where programs land; PROFILE is debug or release
#   runner_for PLATFORM                 sets the array RUNNER to the words that go before a program
#
# Standard libraries come from rustup. Where that fails, or with RETICK_TOOLCHAIN=conda, a whole
# toolchain comes from conda-forge.
# shellcheck shell=bash

readonly CROSS_DIR="$TARGET_DIR/cross"
readonly CONDA_RUST_VERSION="${CONDA_RUST_VERSION:-1.94.0}"
readonly CONDA_PREFIX_DIR="$CROSS_DIR/toolchain-$CONDA_RUST_VERSION"

triple_of() {
    case "$1" in
        native) rustc -vV | sed -n 's/^host: //p' ;;
        aarch64) echo aarch64-unknown-linux-gnu ;;
        wasm32) echo wasm32-unknown-unknown ;;
        windows) echo x86_64-pc-windows-gnu ;;
        macos) echo aarch64-apple-darwin ;;
        *) fail "there is no platform '$1'; choose native, aarch64, wasm32, windows or macos" ;;
    esac
}

output_dir() {
    local triple
    triple="$(triple_of "$1")" || exit
    echo "$CROSS_DIR/$triple/${2:-debug}"
}

# Installs the linkers and runners of several platforms in one go.
need_platforms() {
    local platform packages=()
    for platform in "$@"; do
        case "$platform" in
            aarch64) packages+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user) ;;
            windows) packages+=(gcc-mingw-w64-x86-64-win32 wine wine64) ;;
            wasm32) command -v node >/dev/null || packages+=(nodejs) ;;
        esac
    done
    ((${#packages[@]} == 0)) || need_packages "${packages[@]}"
}

build_for() {
    cargo_for "$1" build "${@:2}"
}

check_for() {
    cargo_for "$1" check "${@:2}"
}

cargo_for() {
    local platform="$1" subcommand="$2" triple variables=() flags=()
    triple="$(triple_of "$platform")" || exit
    need_platforms "$platform"
    if [[ "$platform" == aarch64 ]]; then
        variables+=(CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc)
    fi
    if [[ "$platform" != native ]] && ! has_standard_library "$triple"; then
        variables+=("PATH=$CONDA_PREFIX_DIR/bin:$PATH")
        if [[ "$platform" == windows ]]; then
            # conda-forge has no build of this standard library.
            need_conda_package rust-src
            variables+=(RUSTC_BOOTSTRAP=1)
            flags+=(-Zbuild-std)
        else
            need_conda_package "rust-std-$triple"
        fi
    fi
    env "${variables[@]}" cargo "$subcommand" --target "$triple" --target-dir "$CROSS_DIR" \
        "${flags[@]}" "${@:3}"
}

# Whether the usual compiler has the target, after asking rustup for it.
has_standard_library() {
    [[ "${RETICK_TOOLCHAIN:-}" != conda ]] || return 1
    [[ ! -d "$(rustc --print target-libdir --target "$1")" ]] || return 0
    command -v rustup >/dev/null && say "installing the Rust target $1" && rustup target add "$1" >&2
}

need_conda_package() {
    compgen -G "$CONDA_PREFIX_DIR/conda-meta/$1-$CONDA_RUST_VERSION-*.json" >/dev/null && return
    command -v micromamba >/dev/null ||
        fail "rustup could not add the target, and there is no micromamba to install $1 with"
    say "installing $1 from conda-forge"
    local verb=create
    [[ ! -d "$CONDA_PREFIX_DIR/conda-meta" ]] || verb=install
    micromamba "$verb" --yes --quiet --prefix "$CONDA_PREFIX_DIR" --channel conda-forge \
        "rust=$CONDA_RUST_VERSION" "$1=$CONDA_RUST_VERSION" >&2
}

# For wasm32, the program is a script that loads the module.
# shellcheck disable=SC2034
runner_for() {
    need_platforms "$1"
    case "$1" in
        native) RUNNER=(env) ;;
        aarch64) RUNNER=(qemu-aarch64 -L /usr/aarch64-linux-gnu) ;;
        wasm32) RUNNER=(node) ;;
        windows)
            RUNNER=(env -u DISPLAY "WINEPREFIX=$CROSS_DIR/wine" WINEDEBUG=-all
                "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=" wine)
            prepare_wine
            ;;
        *) fail "nothing here can run a program for $1" ;;
    esac
}

# Rust's standard library imports one function from a DLL that older versions of Wine lack.
prepare_wine() {
    local library="$CROSS_DIR/wine/drive_c/windows/system32/bcryptprimitives.dll"
    [[ ! -f "$library" ]] || return 0
    say "setting up Wine"
    mkdir -p "$CROSS_DIR/wine"
    "${RUNNER[@]}" wineboot --init >"$CROSS_DIR/wineboot.log" 2>&1 ||
        fail "Wine did not start; see $CROSS_DIR/wineboot.log"
    [[ -f "$library" ]] || x86_64-w64-mingw32-gcc -shared -o "$library" -x c - -ladvapi32 <<'SOURCE'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T length) {
    return RtlGenRandom(bytes, (ULONG)length);
}
SOURCE
}
