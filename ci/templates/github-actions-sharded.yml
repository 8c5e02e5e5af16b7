# Like github-actions.yml, but the tests run in several jobs, and a last job merges their reports.
name: Leaks

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/leakgate/ci/action@COMMIT
        with:
          steps: test
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: leakgate-reports-${{ matrix.shard }}
          path: build/leakgate-reports
          overwrite: true

  gate:
    needs: test
    # A skipped job would count as a passed check.
    if: ${{ always() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v8
        with:
          pattern: leakgate-reports-*
          path: reports
      - uses: OWNER/leakgate/ci/action@COMMIT
        with:
          steps: gate
          reports: reports
