# docs/releases.md describes this.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  archives:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The older the system, the older the glibc that players may have.
          - { runner: ubuntu-22.04, server: x86_64-unknown-linux-musl }
          - { runner: ubuntu-22.04-arm, server: aarch64-unknown-linux-musl }
          - { runner: windows-2025, server: x86_64-pc-windows-msvc }
          - { runner: macos-15, server: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update

      - name: Install libraries
        if: runner.os == 'Linux'
        run: |
          source scripts/lib/setup.sh
          need_packages musl-tools xvfb xauth "${WINDOW_PACKAGES[@]}"

      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid -p retick-relay | sed 's/.*[#@]//')"

      - name: Build
        id: build
        env:
          SERVER: ${{ matrix.server }}
        run: |
          server="$(scripts/release --server --target "$SERVER" --profile server --out dist)"
          player="$(scripts/release --player --out dist)"
          printf 'server=dist/%s\nplayer=dist/%s\n' "${server##*/}" "${player##*/}" >>"$GITHUB_OUTPUT"

      - name: Play a match
        env: &archives
          SERVER: ${{ steps.build.outputs.server }}
          PLAYER: ${{ steps.build.outputs.player }}
        run: scripts/test-archives "$SERVER" "$PLAYER"

      - name: Play a match in the window
        # Only on Linux is there sure to be something to draw with.
        continue-on-error: ${{ runner.os != 'Linux' }}
        env: *archives
        run: scripts/test-archives "$SERVER" "$PLAYER" window.png

      - uses: actions/upload-artifact@v6
        with:
          name: archives-${{ matrix.runner }}
          path: dist
          if-no-files-found: error

      - uses: actions/upload-artifact@v6
        with:
          name: screenshot-${{ matrix.runner }}
          path: window.png

  release:
    if: github.ref_type == 'tag'
    needs: archives
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: archives-*
          merge-multiple: true
          path: dist

      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
