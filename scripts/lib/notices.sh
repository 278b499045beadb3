# Collects the licences of what is built into a program. release.sh sources it.
# shellcheck shell=bash

# Prints each value of a key in cargo's JSON, as a path that this shell understands.
json_paths() {
    grep -oE "\"$1\":\"[^\"]*\"" | cut -d'"' -f4 | sed 's|\\\\|/|g'
}

# list_crates TARGET CARGO_ARGS...: prints `NAME VERSION|LICENCE|URL` for each crate that is linked.
list_crates() {
    cargo tree --locked --color never --target "$1" --edges normal,no-proc-macro --prefix none \
        --format '{p}|{l}|{r}' "${@:2}" | sed -n 's/ (\*)$//; s/^\([^ ]*\) v\([^ |]*\)[^|]*|/\1 \2|/p'
}

# Prints `NAME VERSION|FOLDER|AUTHORS` for each crate that a build for the target might use.
locate_crates() {
    cargo metadata --locked --format-version 1 --all-features --filter-platform "$1" |
        grep -oE '\{"name":"[^"]*","version":"[^"]*","id"|"manifest_path":"[^"]*"|"authors":\[[^]]*\]' |
        sed 's|\\\\|/|g' | awk -F'"' '
            $2 == "name" { crate = $4 " " $8; folder = "" }
            $2 == "manifest_path" { folder = $4; sub(/\/Cargo.toml$/, "", folder) }
            $2 == "authors" && folder != "" {
                authors = $0
                gsub(/^"authors":\[|\]$|"| *<[^>]*>/, "", authors)
                gsub(/,/, ", ", authors)
                print crate "|" folder "|" authors
                folder = ""
            }'
}

# A crate's licence files, with those of the C code and the fonts in it.
licence_files() {
    local file line
    find "$1/" \( -name target -o -name tests -o -name examples -o -name node_modules -o -name .git \) -prune -o \
        \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'copyright*' -o -iname 'notice*' -o -iname 'unlicense*' \
        -o -iname 'ofl*.txt' -o -ipath "$1/licenses/*" \) ! -type d ! -name '*.rs' -print | LC_ALL=C sort |
        while IFS= read -r file; do
            # On Windows, git checks a link out as a file that holds its target.
            IFS= read -r line <"$file" || true
            [[ "$line" != ../* || ! -f "${file%/*}/$line" ]] || file="${file%/*}/$line"
            printf '%s\n' "$file"
        done
}

# write_notices TARGET CRATE_LIST FOLDER. A text that many crates share is printed once.
write_notices() {
    local crates="$2" notices="$3/THIRD-PARTY.txt" crate licence url folder authors file sum numbers library
    locate_crates "$1" >"$crates.folders"
    : >"$crates.texts"
    printf 'The programs are built from these crates. The numbered texts follow the list.\n' >"$notices"
    LC_ALL=C sort -u "$crates" | while IFS='|' read -r crate licence url; do
        IFS='|' read -r _ folder authors < <(grep -m1 "^$crate|" "$crates.folders") ||
            release_fail "cargo does not say where the source of $crate is"
        # The project's own crates are under its own licence.
        [[ ! "$folder" -ef . ]] || continue
        numbers="$(licence_files "$folder" | while IFS= read -r file; do
            sum="$(tr -d ' \t\r\n' <"$file" | cksum)"
            grep -q "^$sum|" "$crates.texts" || printf '%s|%s\n' "$sum" "$file" >>"$crates.texts"
            grep -n "^$sum|" "$crates.texts" | cut -d: -f1
        done | sort -nu | paste -sd ' ' -)"
        printf '\n%s\n    licence: %s\n' "$crate" "${licence:-not named}"
        [[ -z "$authors" ]] || printf '    by: %s\n' "$authors"
        [[ -z "$url" ]] || printf '    source: %s\n' "$url"
        printf '    texts: %s\n' "${numbers:-the crate includes none}"
    done >>"$notices"
    grep -n '' "$crates.texts" | while IFS='|' read -r sum file; do
        printf '\n\n================ Text %s ================\n\n' "${sum%%:*}"
        cat "$file"
    done >>"$notices"

    library="$(rustc --print sysroot)/share/doc/rust/COPYRIGHT-library.html"
    [[ ! -f "$library" ]] || cp "$library" "$3/rust-standard-library.html"
    if [[ "$1" == *-musl ]]; then
        [[ -f /usr/share/doc/musl/copyright ]] ||
            release_fail "musl's licence must go in the archive: on Debian or Ubuntu, install musl-tools"
        cp /usr/share/doc/musl/copyright "$3/musl.txt"
    fi
}
