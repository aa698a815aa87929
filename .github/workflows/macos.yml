# What differs on a Mac: the platform's calls, paths on APFS, and the product's main job.
name: macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  GH_REPO: ${{ github.repository }}
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - name: Check out the commit
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          gh repo clone "$GH_REPO" . -- --depth 1
          git fetch --depth 1 origin "$GITHUB_SHA"
          git checkout --detach FETCH_HEAD

      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy

      - name: Lint
        run: cargo clippy --workspace --all-targets --locked -- -D warnings

      - name: Test the libraries
        if: ${{ !cancelled() }}
        run: cargo test --locked --no-fail-fast -p syntaur-core -p syntaur-hooks

      - name: Test the boundary through the executables
        if: ${{ !cancelled() }}
        run: "cargo test --locked -p syntaur --test cli -- paths:: links:: shell::"

      - name: Run the main job
        if: ${{ !cancelled() }}
        run: |
          cargo build --locked --bins
          tests/package/main-job "$PWD/target/debug"
