# The gate for a project that calls leakgate_discover_tests. Copy this to .github/workflows/leaks.yml,
# replace OWNER and COMMIT with those of leakgate, and make the job `gate` a required check.
name: Leaks

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/leakgate/ci/action@COMMIT
