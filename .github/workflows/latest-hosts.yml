# Hosts change every week, and a change can turn the hook off without a word.
name: Latest hosts

on:
  schedule:
    - cron: "17 5 * * *"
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
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - name: Check out the commit
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          gh repo clone "$GH_REPO" . -- --depth 1
          git fetch --depth 1 origin "$GITHUB_SHA"
          git checkout --detach FETCH_HEAD

      - name: Install the tools
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          sudo apt-get update -qq
          sudo apt-get install -qq --no-install-recommends bubblewrap socat tmux zsh

      # The tests keep the hosts off the network in a namespace, which Ubuntu restricts by default.
      - name: Allow user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - name: Test in the newest release of each host
        run: tests/hosts/run --latest
