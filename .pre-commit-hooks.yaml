- id: syntaur-check
  name: syntaur check
  description: Run Syntaur's content guards over what the commit adds
  entry: syntaur check --staged --
  language: rust
  require_serial: true
  stages: [pre-commit]

- id: syntaur-check-message
  name: syntaur check (commit message)
  description: Run Syntaur's content guards over the commit message
  entry: syntaur check --commit-msg
  language: rust
  stages: [commit-msg]
