# A tag such as v0.2.0 makes a draft release with an archive for each platform, the npm package and
# the Homebrew formula. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions: {}

defaults:
  run:
    shell: bash

env:
  GH_REPO: ${{ github.repository }}
  TAG: ${{ github.ref_name }}
  RUSTUP_TOOLCHAIN: "1.95"
  DIST_VERSION: 0.32.0

jobs:
  draft:
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - name: Open a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release view "$TAG" || gh release create "$TAG" --draft --verify-tag --notes "See CHANGELOG.md."

  archive:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        # An older Ubuntu, since `syntaur` needs a glibc as new as the one that built it.
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: write
    env:
      TARGET: ${{ matrix.target }}
      ARCHIVE: target/distrib/syntaur-${{ matrix.target }}.tar.gz
      MANIFEST: ${{ matrix.target }}-dist-manifest.json
    steps:
      - name: Check out the tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh repo clone "$GH_REPO" . -- --depth 1 --branch "$TAG"

      - name: Install Rust and dist
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          cargo install --locked cargo-dist --version "$DIST_VERSION"

      - name: Build the archive
        run: dist build --artifacts local --target "$TARGET" --tag "$TAG" --output-format json >"$MANIFEST"

      - name: Run the main job from the archive
        run: |
          tar -xzf "$ARCHIVE" -C "$RUNNER_TEMP"
          test "$("$RUNNER_TEMP/syntaur-$TARGET/syntaur" --version)" = "syntaur ${TAG#v}"
          tests/package/main-job "$RUNNER_TEMP/syntaur-$TARGET"

      - name: Add it to the draft
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release upload "$TAG" "$ARCHIVE" "$ARCHIVE.sha256" "$MANIFEST" --clobber

  installers:
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - name: Check out the tag, and fetch the archives' manifests
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh repo clone "$GH_REPO" . -- --depth 1 --branch "$TAG"
          gh release download "$TAG" --pattern '*-dist-manifest.json' --dir target/distrib

      - name: Install Rust and dist
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          cargo install --locked cargo-dist --version "$DIST_VERSION"

      - name: Build the npm package and the formula
        run: scripts/build-installers target/distrib "$GH_REPO"

      - name: Add them to the draft
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release upload "$TAG" target/distrib/{syntaur-npm-package.tgz,syntaur.rb} --clobber
