# Without task installed, run these as: .ci/tool task NAME
version: "3"

tasks:
  build:
    desc: Build ./aptriever
    env:
      CGO_ENABLED: "0"
    cmds:
      - go build -trimpath -o aptriever ./cmd/aptriever

  package:
    desc: Build static binaries and Debian packages for amd64 and arm64, into dist/
    cmds:
      - cmd/aptriever/packaging/build.sh dist amd64 arm64

  test:
    desc: Run the tests
    cmds:
      - go test {{.CLI_ARGS | default "./..."}}

  race:
    desc: Run the tests with the race detector
    cmds:
      - go test -race {{.CLI_ARGS | default "./..."}}

  lint:
    desc: Run the linters and check the formatting
    cmds:
      - .ci/tool golangci-lint run {{.CLI_ARGS}}

  generate:
    desc: Regenerate the Wire injectors
    cmds:
      - .ci/tool wire gen ./cmd/aptriever

  keyrings:
    desc: Refresh the shipped Debian and Ubuntu keyrings (needs apt; takes MIRROR=URL and SUITE=NAME)
    cmds:
      - adapters/keyrings/refresh.sh {{.MIRROR | default "http://ftp.debian.org/debian" | q}} {{.SUITE | default "stable" | q}}

  benchmark:
    desc: Time real apt through aptriever and its peers (needs root; flags and scenarios go after --)
    deps: [build]
    vars:
      STANDARD: -n 3 -markdown fibre small far collapse hostile single home office lopsided dsl
    cmds:
      - go run ./tests/benchmark -bin ./aptriever {{.CLI_ARGS | default .STANDARD}}

  endure:
    desc: Put the daemon through faults and load (needs root; kills, disk, crowd, soak or worlds goes after --)
    requires:
      vars:
        - name: CLI_ARGS
          enum: [kills, disk, crowd, soak, worlds]
    cmds:
      - >-
        {{if eq .CLI_ARGS "worlds"}}
        nice -n 19 go run ./cmd/simulate survey rough:1-95000 satellite:1-4000 ordinary:1-980 crowd:1-20
        {{else}}
        go test ./tests/endure -count 1 -timeout 1h -v -run '^Test{{title .CLI_ARGS}}' -endure
        {{end}}

  limits:
    desc: Try each limit from both sides, and jobs of ten times the usual size (needs apt, and 15 GB of disk)
    cmds:
      - go test ./tests/limits -timeout 1h -benchtime 1x -bench {{.CLI_ARGS | default "."}}

  fuzz:
    desc: Run every fuzz test, one after another (takes TIME=10s)
    cmds:
      - >-
        git grep -Eo '^func Fuzz\w+' -- '*_test.go' | sed -E 's,/[^/]*:func , ,' | while read -r folder name; do
        go test "./$folder" -run '^$' -fuzz "^$name\$" -fuzztime {{.TIME | default "10s"}} || exit; done

  sizes:
    desc: Give the simulator the package sizes of the scenarios that the benchmark has run
    cmds:
      - >-
        jq -cn --slurpfile known tests/sim/sizes.json
        'reduce inputs as $job ($known[0]; .[input_filename | split("/")[-1] | rtrimstr(".json")] = [$job.Debs[].Size])'
        "${LAB_HOME:-/var/tmp/aptlab}"/jobs/*.json > tests/sim/sizes.new
      - mv tests/sim/sizes.new tests/sim/sizes.json
