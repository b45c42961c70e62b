# Guards a repository of problems. Save it there as .github/workflows/problems.yml, and set two
# repository variables: JUROR_REPOSITORY to the Git URL that you get juror from, and JUROR_COMMIT to
# the full hash of the commit to use.
name: problems

# A push to a pull request's branch would otherwise start two runs.
on:
  push:
    branches: [main]
  pull_request:

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # for --changed-since

      # The binary is saved at once, since actions/cache saves nothing after a failed job.
      - id: binary
        uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/juror
          key: juror-binary-ubuntu-24.04-${{ vars.JUROR_COMMIT }}

      - name: Install juror
        if: steps.binary.outputs.cache-hit != 'true'
        working-directory: /tmp
        env:
          SOURCE: ${{ vars.JUROR_REPOSITORY }}
          COMMIT: ${{ vars.JUROR_COMMIT }}
        run: cargo install --locked --no-default-features --git "$SOURCE" --rev "${COMMIT:?set JUROR_COMMIT}" juror

      - if: steps.binary.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cargo/bin/juror
          key: ${{ steps.binary.outputs.cache-primary-key }}

      - uses: actions/cache@v4
        with:
          path: ~/.cache/juror
          key: juror-results-${{ vars.JUROR_COMMIT }}-${{ github.sha }}
          restore-keys: juror-results-${{ vars.JUROR_COMMIT }}-

      # Without this, juror uses its weaker sandbox and says so.
      - name: Allow user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Verify
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: juror verify --strict --report junit.xml --report summary.md ${BASE:+--changed-since "$BASE"}

      - if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: juror-report
          path: junit.xml
