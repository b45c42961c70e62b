# Guards a repository of problems. Save it there as .github/workflows/problems.yml, and set the
# repository variable JUROR_REPOSITORY to the Git URL that you get juror from.
name: problems

on: [push, pull_request]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/juror
            ~/.cargo/bin/juror
            ~/.cargo/.crates.toml
            ~/.cargo/.crates2.json
          key: juror-${{ github.sha }}
          restore-keys: juror-

      - name: Install juror
        working-directory: /tmp
        env:
          SOURCE: ${{ vars.JUROR_REPOSITORY }}
        run: cargo install --locked --git "$SOURCE" juror

      # Without this, juror uses its weaker sandbox and says so.
      - name: Allow user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - run: juror verify --strict --report junit.xml

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: juror-report
          path: junit.xml
