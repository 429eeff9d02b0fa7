# For a repository of skills: save it as .github/workflows/replay.yaml.
name: Replay the skills that changed
on:
  pull_request:
    paths: ["skills/**", "schedules/**"]
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, persist-credentials: false }
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/skillwatch
          key: skillwatch-${{ vars.SKILLWATCH_COMMIT }}
      - if: steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.SKILLWATCH_URL }}
          COMMIT: ${{ vars.SKILLWATCH_COMMIT }}
        run: cargo install --locked --git "$URL" --rev "$COMMIT"
      - run: skillwatch check
      - env:
          BASE: ${{ github.event.pull_request.base.sha }}
          # The runner's own Chrome is the one that its AppArmor lets start a sandbox.
          SKILLWATCH_CHROME: google-chrome
          # A line like this for each secret that the skills need.
          SKILLWATCH_SECRET_PASSWORD: ${{ secrets.SITE_PASSWORD }}
        run: skillwatch run --all --changed-since "$BASE" --junit replay.xml
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: replay, path: replay.xml }
