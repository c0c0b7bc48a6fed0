# Builds every package on its own system, tries it there, and keeps it as an artifact of the run.
# It publishes nothing.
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

jobs:
  packages:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # zig links to an old glibc, so that the binary runs on any distribution that has one.
          - { platform: linux-x64, runner: ubuntu-24.04, options: --zig }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, options: --zig }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          # With the C runtime inside it, the binary needs no redistributable.
          - { platform: win32-x64, runner: windows-2025, rustflags: -C target-feature=+crt-static }
    env:
      PLATFORMS: linux-x64,linux-arm64,darwin-arm64,darwin-x64,win32-x64
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - run: python packaging/build --platforms "$PLATFORMS" ${{ matrix.options }}
      - run: python packaging/try
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.platform }}
          path: target/dist
          if-no-files-found: error
