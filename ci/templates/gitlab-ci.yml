# A sharded test run and one merging gate, for a project that calls leakgate_discover_tests.
# Copy this into .gitlab-ci.yml, and fill in LEAKGATE_REPOSITORY and LEAKGATE_COMMIT.
stages: [build, test, gate]

# Without these rules, a merge request pipeline leaves out every job that has no rules of its own.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

default:
  image: debian:12

variables:
  # Here and not in the project's settings, which a fork's pipeline does not have.
  LEAKGATE_REPOSITORY: ""  # A git URL.
  LEAKGATE_COMMIT: ""
  BASELINE: leaks.json

leakgate:
  stage: build
  cache:
    key: leakgate-debian-12-$LEAKGATE_COMMIT
    paths: [leakgate-prefix]
  script:
    - |
      if [ ! -x leakgate-prefix/bin/leakgate ]; then
        : "${LEAKGATE_REPOSITORY:?fill it in}" "${LEAKGATE_COMMIT:?fill it in}"
        apt-get update
        apt-get install -y ca-certificates git
        source=$(mktemp -d)
        git clone "$LEAKGATE_REPOSITORY" "$source"
        git -C "$source" checkout "$LEAKGATE_COMMIT"
        "$source"/ci/install-packages demo command
        cmake -G Ninja -S "$source" -B "$source/build" -DBUILD_TESTING=OFF
        cmake --build "$source/build"
        cmake --install "$source/build" --prefix leakgate-prefix
      fi
  artifacts:
    paths: [leakgate-prefix]

test:
  stage: test
  parallel: 2
  script:
    - apt-get update
    - apt-get install -y cmake g++ libdw1 libgmock-dev libgtest-dev ninja-build
    - cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_PREFIX_PATH="$PWD/leakgate-prefix"
    - cmake --build build
    - export LEAKGATE_SHARD="$CI_NODE_INDEX/$CI_NODE_TOTAL"
    - ctest --test-dir build -j "$(nproc)" --output-on-failure -I "$CI_NODE_INDEX,,$CI_NODE_TOTAL"
  artifacts:
    when: always
    paths: [build/leakgate-reports]

gate:
  stage: gate
  when: always
  before_script:
    - apt-get update
    - apt-get install -y libdw1 libpugixml1v5
  script:
    - if [ ! -f "$BASELINE" ]; then BASELINE=; fi
    - leakgate-prefix/bin/leakgate gate build/leakgate-reports ${BASELINE:+--baseline "$BASELINE"}
  after_script:
    - if [ ! -f "$BASELINE" ]; then BASELINE=; fi
    - |
      # A bad report gives status 2, and is then shown among the findings.
      show() {
        leakgate-prefix/bin/leakgate report build/leakgate-reports ${BASELINE:+--baseline "$BASELINE"} --format "$@" || true
      }
      show gitlab -o leaks-quality.json
      show junit -o leaks-junit.xml
      show html -o leaks.html
  artifacts:
    when: always
    expose_as: Leak report
    paths: [leaks.html]
    reports:
      codequality: leaks-quality.json
      junit: leaks-junit.xml
