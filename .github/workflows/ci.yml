name: Test and deploy
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian packages Chromium itself, where Ubuntu has only a snap.
    container: rust:1.95-bookworm
    # The suite takes up to 40 minutes, after its packages are installed.
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup component add clippy rustfmt
      - run: tests/run

  deploy:
    # Set the variable FLY_APP and the secret FLY_API_TOKEN to turn this on.
    if: github.event_name == 'push' && vars.FLY_APP != ''
    needs: test
    runs-on: ubuntu-latest
    concurrency: deploy
    steps:
      - uses: actions/checkout@v4
      - uses: superfly/flyctl-actions/setup-flyctl@1.5
      - run: flyctl deploy . --remote-only --ha=false --app "$FLY_APP" --config "$FLY_CONFIG" --dockerfile Dockerfile
        env:
          FLY_APP: ${{ vars.FLY_APP }}
          FLY_CONFIG: ${{ vars.FLY_CONFIG || 'fly.toml' }}
          FLY_API_TOKEN: ${{ secrets.FLY_API_TOKEN }}
