# Makes a game's archives. It names no game, and runs on Linux, macOS (bash 3.2) and Git Bash.
#
# From the project's root, source it, define `server_archive` and `player_archive`, and call
# `release NAME PACKAGE "$@"`. NAME starts the archives' names, and PACKAGE gives their version.
# The two functions fill an archive with these:
#
#   add_programs "PROGRAM..." CARGO_ARGS...   builds them; CARGO_ARGS choose packages and features
#   add_window PROGRAM CARGO_ARGS...          the same for one that opens a window
#   add_file FILE [PATH_IN_ARCHIVE]
#   add_readme FILE                           the start of README.txt
#
# They can read `with_window`, which is yes or no.
# shellcheck shell=bash

# shellcheck source=scripts/lib/notices.sh
source "$(dirname "${BASH_SOURCE[0]}")/notices.sh"

release_usage() {
    cat <<'END'
Usage: scripts/release [--target TRIPLE] [--server | --player] [--no-window] [--profile NAME] [--out DIR]

Builds an archive for servers and one for players, each with a checksum, and prints their paths.

  --target TRIPLE  What they run on. The default is this machine. x86_64-unknown-linux-musl and
                   aarch64-unknown-linux-musl give a static archive for servers, and none for players.
  --server         Only the archive for servers.
  --player         Only the archive for players.
  --no-window      Leave the window out of the archive for players.
  --profile NAME   Cargo's profile. The default is release.
  --out DIR        Where they go. The default is dist in cargo's target folder.
END
}

release_fail() {
    printf 'error: %s\n' "$*" >&2
    exit 2
}

release() {
    local name="$1" package="$2" kinds="" with_window=yes profile=release out=""
    local host target version target_dir kind
    shift 2
    command -v cargo >/dev/null || release_fail "Rust is needed: see https://rustup.rs"
    host="$(rustc -vV | sed -n 's/^host: //p')"
    target="$host"
    while (($# > 0)); do
        case "$1" in
            --target | --profile | --out)
                [[ -n "${2:-}" ]] || release_fail "$1 needs a value"
                case "$1" in
                    --target) target="$2" ;;
                    --profile) profile="$2" ;;
                    --out) out="$2" ;;
                esac
                shift
                ;;
            --server | --player) kinds="$kinds ${1#--}" ;;
            --no-window) with_window=no ;;
            -h | --help) release_usage && return ;;
            *) release_fail "there is no flag '$1'; see --help" ;;
        esac
        shift
    done
    case "$target" in
        *-linux-musl)
            [[ "$kinds" != *player* || "$with_window" == no ]] ||
                release_fail "a static program cannot load a graphics driver: use ${target%musl}gnu, or --no-window"
            kinds="${kinds:-server}"
            ;;
        *-linux-gnu)
            kinds="${kinds:-server player}"
            [[ "$kinds" != *player* || "$with_window" == no || "$target" == "$host" ]] ||
                release_fail "the window for $target needs that system's libraries: build there, or use --server or --no-window"
            ;;
        *-windows-msvc | *-windows-gnu | *-apple-darwin) kinds="${kinds:-server player}" ;;
        *) release_fail "'$target' is no target for Linux, Windows or macOS; see 'rustc --print target-list'" ;;
    esac

    prepare_toolchain
    version="$(cargo pkgid --locked -p "$package" | sed 's/.*[#@]//')"
    target_dir="$(cargo metadata --format-version 1 --no-deps | json_paths target_directory)"
    mkdir -p "${out:=$target_dir/dist}"
    out="$(cd "$out" && pwd)"
    release_work="$(mktemp -d)"
    trap 'rm -rf "$release_work"' EXIT
    for kind in $kinds; do
        make_archive "$kind"
    done
}

# Installs the target's standard library, and chooses its C compiler and `strip_command`.
prepare_toolchain() {
    local cpu="${target%%-*}" prefix="" variable
    variable="CARGO_TARGET_$(tr 'a-z-' 'A-Z_' <<<"$target")"
    rustc --print target-list | grep -x -- "$target" >/dev/null || release_fail "Rust has no target '$target'"
    if [[ ! -d "$(rustc --print target-libdir --target "$target")" ]]; then
        rustup target add "$target" >&2 || release_fail "Rust's standard library for $target is needed"
    fi
    case "$target:$host" in
        "$host:$host" | *-darwin:*-darwin | *-msvc:*-msvc) ;;
        *-linux-*:*-linux-*)
            if [[ "$cpu" != "${host%%-*}" ]]; then
                prefix="$cpu-linux-gnu-"
                need_tool "${prefix}gcc" "gcc-${cpu/_/-}-linux-gnu, with its recommended packages"
                export_default "${variable}_LINKER" "${prefix}gcc"
            fi
            [[ "$target" != *-musl ]] || prepare_musl "$prefix"
            ;;
        *-windows-gnu:*-linux-*)
            prefix="$cpu-w64-mingw32-"
            need_tool "${prefix}gcc" "gcc-mingw-w64-${cpu/_/-}-win32"
            ;;
        *) release_fail "$host cannot build for $target: build on that system, or with the workflow" ;;
    esac
    strip_command="${prefix}strip"
    # Otherwise players would have to install Visual C++'s runtime.
    [[ "$target" != *-msvc ]] || export_default "${variable}_RUSTFLAGS" "-C target-feature=+crt-static"
}

# For the dependencies that have C code. Rust brings musl itself.
prepare_musl() {
    local suffix="${target//-/_}"
    [[ -z "$(printenv "CC_$suffix")" ]] || return 0
    if [[ -z "$1" ]]; then
        need_tool musl-gcc musl-tools
        export "CC_$suffix=musl-gcc"
    else
        # Debian has no cross compiler for musl. These flags keep glibc's headers from calling
        # functions that only glibc has.
        export "CC_$suffix=${1}gcc"
        export_default "CFLAGS_$suffix" "-U_FORTIFY_SOURCE -std=gnu17"
    fi
}

need_tool() {
    command -v "$1" >/dev/null || release_fail "$1 is needed for $target: on Debian or Ubuntu, install $2"
}

export_default() {
    [[ -n "$(printenv "$1")" ]] || export "$1=$2"
}

make_archive() {
    local folder="$name-$1-$version-$target" has_window=no archive licence
    local stage="$release_work/$folder" programs=()
    printf '==> %s\n' "$folder" >&2
    mkdir -p "$stage/licences"
    : >"$stage/README.txt"
    : >"$release_work/crates"
    "$1_archive"
    ((${#programs[@]} > 0)) || release_fail "$folder would hold no program"

    for licence in LICENSE* LICENCE* COPYING*; do
        [[ ! -f "$licence" ]] || add_file "$licence" "licences/${licence%.txt}.txt"
    done
    write_notices "$target" "$release_work/crates" "$stage/licences"
    {
        printf 'This is %s %s for %s. It needs:\n\n' "$name" "$version" "$target"
        describe_needs
        printf '\nThe folder "licences" has the terms of what is in it.\n'
    } >>"$stage/README.txt"
    chmod -R u=rwX,go=rX "$stage"

    archive="$folder.tar.gz"
    [[ "$target" != *-windows-* ]] || archive="$folder.zip"
    (cd "$release_work" && pack "$folder" "$archive" && checksum "$archive" >"$archive.sha256")
    mv "$release_work/$archive" "$release_work/$archive.sha256" "$out/"
    echo "$out/$archive"
}

add_programs() {
    local names="$1" program built="$target_dir" extension="" flags=(--locked --profile "$profile")
    shift
    # With no --target, this shares its work with `cargo build --release`.
    if [[ "$target" != "$host" || "$target" == *-msvc ]]; then
        flags+=(--target "$target")
        built="$built/$target"
    fi
    if [[ "$profile" == dev ]]; then built="$built/debug"; else built="$built/$profile"; fi
    [[ "$target" != *-windows-* ]] || extension=.exe
    for program in $names; do
        flags+=(--bin "$program")
    done
    cargo build "${flags[@]}" "$@" >&2
    list_crates "$target" "$@" >>"$release_work/crates"
    for program in $names; do
        cp "$built/$program$extension" "$stage/"
        strip_program "$stage/$program$extension"
        programs+=("$stage/$program$extension")
    done
}

add_window() {
    [[ "$with_window" == yes ]] || return 0
    has_window=yes
    add_programs "$@"
}

add_file() {
    local path="$stage/${2:-$(basename "$1")}"
    mkdir -p "$(dirname "$path")"
    cp "$1" "$path"
}

add_readme() {
    { cat "$1" && echo; } >>"$stage/README.txt"
}

strip_program() {
    case "$target" in
        *-msvc) ;; # Its symbols are in another file.
        *-darwin) strip "$1" && codesign --force --sign - "$1" ;;
        *) "$strip_command" "$1" ;;
    esac
}

# Read from the programs, because it depends on the machine that built them.
describe_needs() {
    case "$target" in
        *-musl)
            [[ -z "$(linked_libraries)" ]] || release_fail "the programs are not static: they need $(linked_libraries)"
            echo "- Linux, and no library: the programs are static."
            ;;
        *-linux-gnu)
            echo "- Linux with glibc $(readelf --version-info "${programs[@]}" |
                sed -n 's/.*Name: GLIBC_\([0-9.]*\) .*/\1/p' | newest) or later."
            echo "- These libraries: $(linked_libraries)"
            [[ "$has_window" == no ]] || cat <<'END'
- For the window: X11 or XWayland, and a Vulkan driver. A desktop has them. On a bare Debian or Ubuntu:
  sudo apt install libvulkan1 mesa-vulkan-drivers libxkbcommon-x11-0 libx11-xcb1 libxcursor1 libxi6 libxrandr2
END
            ;;
        *-windows-*)
            ! LC_ALL=C grep -aiqE '(vcruntime140|libgcc_s_seh-1|libwinpthread-1)\.dll' "${programs[@]}" ||
                release_fail "the programs need a C runtime that Windows lacks; is RUSTFLAGS set?"
            echo "- Windows 10 or later."
            ;;
        *-darwin)
            echo "- macOS $(otool -l "${programs[@]}" |
                awk '$1 == "cmd" { cmd = $2 } $1 == "minos" || (cmd == "LC_VERSION_MIN_MACOSX" && $1 == "version") { print $2 }' |
                newest) or later."
            ;;
    esac
}

linked_libraries() {
    readelf --dynamic "${programs[@]}" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u | paste -sd ' ' -
}

newest() {
    sort -t. -k1,1n -k2,2n -k3,3n | tail -n1
}

pack() {
    case "$2:$host" in
        # Git Bash has no zip, but Windows has a tar that writes one.
        *.zip:*-windows-*) "$(cygpath --windir)/System32/tar.exe" -a -c -f "$2" "$1" ;;
        *.zip:*) need_tool zip zip && zip -q -r -X "$2" "$1" ;;
        *-darwin) COPYFILE_DISABLE=1 tar -c -z --uid 0 --gid 0 --numeric-owner -f "$2" "$1" ;;
        *) tar -c -z --owner 0 --group 0 --numeric-owner -f "$2" "$1" ;;
    esac
}

checksum() {
    if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}
