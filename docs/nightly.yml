# Copy this to .github/workflows/fuzz.yml. docs/nightly.md explains it.
name: Nightly fuzzing

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      start_empty:
        description: Start a new campaign if none is cached
        type: boolean
      restore_from_run:
        description: If no campaign is cached, take it from the workflow run with this id
        type: string

permissions:
  contents: read
  actions: read

# Two runs at once would each resume the same campaign, and the findings of one would be lost.
concurrency:
  group: nightly-fuzzing

defaults:
  run:
    shell: bash

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    env:
      TARGET: build/bin/my-opt
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"

      # This precedes the build. Reading a cache renews it, so a week of broken builds does not evict the campaign.
      - name: Restore the campaign
        id: cache
        uses: actions/cache/restore@v6
        with:
          path: campaign.enc
          key: zerostep-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: zerostep-

      - name: Restore the campaign from an earlier run
        if: steps.cache.outputs.cache-matched-key == '' && inputs.restore_from_run != ''
        uses: actions/download-artifact@v8
        with:
          name: campaign
          run-id: ${{ inputs.restore_from_run }}
          github-token: ${{ github.token }}

      - name: Decrypt the campaign
        env:
          KEY: ${{ secrets.ZEROSTEP_KEY }}
          START_EMPTY: ${{ inputs.start_empty }}
        run: |
          if [ -z "$KEY" ]; then
            echo "::error::Set the secret ZEROSTEP_KEY. It keeps reproducers from pull requests, which can read caches."
            exit 1
          elif [ -f campaign.enc ]; then
            openssl enc -d -aes-256-cbc -pbkdf2 -pass env:KEY -in campaign.enc | tar -xz
            cp campaign/campaign.json manifest-before.json
          elif [ "$START_EMPTY" != true ]; then
            echo "::error::No campaign is cached. Run this workflow by hand, with restore_from_run or start_empty."
            exit 1
          fi
          if grep -sqx "$GITHUB_RUN_ID" campaign/runs-with-new-findings; then
            echo "::error::An earlier attempt of this run found new or regressed bugs. Its summary lists them."
            exit 1
          fi

      - name: Install zerostep
        env:
          SOURCE: ${{ vars.ZEROSTEP_SOURCE }} # An argument for pip: a git+https address, or the path of a wheel.
        run: pip install "$SOURCE"

      - name: Build the compiler # Replace this with your own build.
        run: cmake -B build && cmake --build build --target my-opt

      - name: Fuzz
        run: |
          touch zerostep-ignore.toml
          status=0
          zerostep fuzz --target "$TARGET" --corpus test --out campaign --time 2h \
            --ignore zerostep-ignore.toml --fail-on new || status=$?
          if [ "$status" = 1 ]; then echo "$GITHUB_RUN_ID" >> campaign/runs-with-new-findings; fi
          exit "$status"

      # The remaining steps also run after a failure, which is when there is something to read.
      - name: Publish the summary and encrypt the campaign
        id: publish
        if: always()
        env:
          KEY: ${{ secrets.ZEROSTEP_KEY }}
        run: |
          if [ ! -f campaign/campaign.json ] || cmp -s campaign/campaign.json manifest-before.json; then
            echo "zerostep did not run. The log of the step that failed has the cause." >> "$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          zerostep report campaign -o campaign/report.html || true
          tar -cz campaign | openssl enc -aes-256-cbc -pbkdf2 -pass env:KEY -out campaign.enc
          echo "changed=true" >> "$GITHUB_OUTPUT"
          zerostep report campaign --format markdown >> "$GITHUB_STEP_SUMMARY"

      - name: Save the campaign
        if: always() && steps.publish.outputs.changed == 'true'
        uses: actions/cache/save@v6
        with:
          path: campaign.enc
          key: zerostep-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Upload the campaign
        if: always() && steps.publish.outputs.changed == 'true'
        uses: actions/upload-artifact@v7
        with:
          name: campaign
          path: campaign.enc
          overwrite: true
