name: leakgate
description: Installs leakgate, runs a CMake project's tests, and fails on a new leak.

inputs:
  steps:
    description: >-
      What to do after installing leakgate. Any of `test` and `gate`, or `none`. Give a step that
      only gates the condition `!cancelled()`, or it is skipped when a test leaks.
    default: test gate
  source:
    description: The CMake project, which calls leakgate_discover_tests.
    default: .
  build:
    description: Its build folder.
    default: build
  cmake-arguments:
    description: For configuring it, separated by blanks.
    default: -DCMAKE_BUILD_TYPE=RelWithDebInfo
  shard:
    description: Run only this part of the tests, such as 2/4.
    default: 1/1
  reports:
    description: The folder that the gate reads. By default leakgate-reports in the build folder.
    default: ''
  baseline:
    description: The accepted leaks. While the file does not exist, none is accepted.
    default: leaks.json
  strict:
    description: Whether to pass --strict to the gate.
    default: 'false'
  artifact:
    description: The name under which the HTML report is kept.
    default: leaks-html
  code-scanning:
    description: Whether to send new leaks to code scanning. The job must be allowed to write security-events.
    default: 'false'

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      env:
        INPUT_STEPS: ${{ inputs.steps }}
        INPUT_STRICT: ${{ inputs.strict }}
      run: '"$GITHUB_ACTION_PATH/step" prepare'
    # Not actions/cache, which saves nothing from a job that the gate has failed.
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/leakgate/prefix
        key: ${{ steps.prepare.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/step" install'
    - if: ${{ steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/leakgate/prefix
        key: ${{ steps.prepare.outputs.key }}

    - if: ${{ contains(inputs.steps, 'test') }}
      shell: bash
      env:
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_ARGUMENTS: ${{ inputs.cmake-arguments }}
        INPUT_SHARD: ${{ inputs.shard }}
      run: '"$GITHUB_ACTION_PATH/step" test'

    # A leak fails its test, and the gate must still show it.
    - if: ${{ !cancelled() && contains(inputs.steps, 'gate') }}
      shell: bash
      env:
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_CODE_SCANNING: ${{ inputs.code-scanning }}
      run: '"$GITHUB_ACTION_PATH/step" gate'
    - if: ${{ !cancelled() && contains(inputs.steps, 'gate') }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/leakgate/leaks.html
        overwrite: true
    - if: ${{ !cancelled() && contains(inputs.steps, 'gate') && inputs.code-scanning == 'true' }}
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/leakgate/leaks.sarif
