GOLANGCI_LINT := v2.15.0
ACTIONLINT := v1.7.12
RUFF := 0.17.8
MYPY := 2.5.0
BASEDPYRIGHT := 1.40.2
UV := 0.14.0
PRE_COMMIT := 4.7.0

TOOLS := $(CURDIR)/.tools
GO_LINTER := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT)/golangci-lint
WORKFLOW_LINTER := $(TOOLS)/actionlint-$(ACTIONLINT)/actionlint
TYPE_CHECKER := $(TOOLS)/basedpyright-$(BASEDPYRIGHT)
INSTALLERS := $(TOOLS)/uv-$(UV)-pre-commit-$(PRE_COMMIT)
VENV := $(TOOLS)/ruff-$(RUFF)-mypy-$(MYPY)

.PHONY: bench build census demo deps fuzz guard-benchmark published-contracts release scale soundness soundness-pairs soundness-projects stdlib-types synthetic-study test test-basedpyright test-cost test-collections test-dafny test-lean test-numbers test-pythons test-temporal test-wheel wheel lint lint-go lint-python lint-workflows

build:
	go build -o asbefore ./cmd/asbefore

# Installs whichever of git, Python, Z3 and bubblewrap is missing. Dafny comes with Z3, where there is a package of it.
deps:
	@scripts/install-deps

demo: deps build
	@tools/scripts/demo ./asbefore

# The slowest packages go first, so that none is left to run alone at the end.
test:
	@scripts/install-deps test
	go test ./cmd/asbefore ./witness ./encode ./relational ./...

# Runs check against the real type checker, which comes from PyPI.
test-basedpyright: $(TYPE_CHECKER)/bin/basedpyright
	PATH="$$PATH:$(<D)" go test -count=1 -run Scripts/check_types ./cmd/asbefore

$(TYPE_CHECKER)/bin/basedpyright:
	python3 -m venv $(TYPE_CHECKER)
	$(TYPE_CHECKER)/bin/pip install --quiet basedpyright==$(BASEDPYRIGHT)

# Installs asbefore with pip, uvx and pre-commit, and runs it. WHEEL=compile has each compile it, and adds the action.
test-wheel: $(INSTALLERS)/bin/pre-commit
	tools/scripts/test-wheel $(<D) $(WHEEL)

$(INSTALLERS)/bin/pre-commit:
	python3 -m venv $(INSTALLERS)
	$(INSTALLERS)/bin/pip install --quiet uv==$(UV) pre-commit==$(PRE_COMMIT)

# These need programs from conda-forge, which their scripts install.
test-lean:
	tools/scripts/test-lean

test-pythons:
	tools/scripts/test-pythons $(PYTHONS)

test-temporal:
	tools/scripts/with-temporal go test -tags temporal -run Temporal ./casestudies/internal/fleet ./cmd/asbefore

# Runs 10,000 tiny comparisons through Temporal, and fails if a history or the memory grows too large.
synthetic-study: build
	tools/scripts/with-temporal go run ./casestudies/internal/synthetic -asbefore ./asbefore $(SYNTHETIC)

# Every sample of a cost clause, and of a caveat on cost. The tests run a few.
test-cost: deps
	go test ./cmd/internal/pipeline ./witness -run 'Costs|CPythonCounts|HigherOrder' -all-costs

# Lowers every function of the standard library. It takes minutes, so the tests leave it out.
census:
	go run ./tools/census

# What the tests leave out because Dafny is slow: most samples of its printer, and its bundles.
# Also the searches that tell an edit's witness from an upgrade's.
test-dafny:
	@scripts/install-deps test
	go test ./cmd/asbefore -run 'Scripts/^(backends|upgrades)' -slow
	go test ./relational/prover/dafny -run Evaluates -samples .

# The slow proofs about floats, and more operands on which the laws of rounding must fit CPython.
test-numbers:
	@scripts/install-deps test
	go test ./relational -run LawsOfRounding -all-rounding
	go test ./relational/prover/smt -run 'ObeysTheLaw|GeneralLaws' -samples 300

# The contracts about collections that are slow to prove, and more inputs on which their facts must fit CPython.
test-collections:
	@scripts/install-deps test
	go test ./relational -run 'AboutItems|WhatIsStatedOfCollections' -all-items

# The tests run a slice of each.
soundness: soundness-pairs soundness-projects

# Mutates proved pairs and contracts, and fails if a mutant gets both a proof and a witness.
PAIRS := tools/mutants/testdata
soundness-pairs: deps
	go run ./tools/mutants $(MUTANTS) $(PAIRS)

# Mutates whole projects, and fails if compare passes a mutant that behaves differently.
PROJECTS := tools/projectmutants/testdata
soundness-projects: deps build
	go run ./tools/projectmutants $(PROJECT_MUTANTS) $(PROJECTS)

# Infers the standard library's types, and fails if its tests contradict a certain one. PYTHON must have those tests.
PYTHON := python3
stdlib-types: deps build
	$(PYTHON) tools/stdlibtypes --tool ./asbefore $(FLAGS)

# Times a guard against its original, and fails above three times. It installs Black into a temporary folder.
guard-benchmark: build
	tools/scripts/guard_benchmark.py --tool ./asbefore

# Verifies examples/contracts on the released code that it is for, with and without a bug in each function.
published-contracts: deps build
	tools/scripts/published_contracts.py --tool ./asbefore -- $(FLAGS)

# Times asbefore beside its peers, and writes the table of docs/benchmarks.md. BENCH is the benchmark's folder, and any flags.
bench: deps build
	python3 tools/bench --peers $(TOOLS)/peers $(BENCH)

# Builds the binaries in dist, with their checksums.
TARGETS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
release:
	tools/scripts/release dist $(TARGETS)

# Packs each of those binaries as a wheel, in dist.
wheel: release $(TOOLS)/pip/bin/pip
	rm -f dist/asbefore-*.whl
	for target in $(subst /,-,$(TARGETS)); do \
		ASBEFORE_BINARY=dist/asbefore-$$target $(TOOLS)/pip/bin/pip wheel --quiet --no-deps --wheel-dir dist . || exit; \
	done
	cd dist && shasum -a 256 asbefore-*.whl | tee -a SHA256SUMS

$(TOOLS)/pip/bin/pip:
	python3 -m venv $(TOOLS)/pip

# Runs each fuzz target in turn. The tests run only their seeds.
FUZZTIME := 10s
fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' '*_test.go' | while read -r file name; do \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) || exit; \
	done

# Measures what ten times the files, changes, lines or commits cost, and fails above twelve times.
scale: build
	tools/scripts/scale.py --tool ./asbefore $(SCALE)

lint: lint-go lint-python lint-workflows

lint-go: $(GO_LINTER)
	go vet ./...
	GOOS=darwin GOARCH=arm64 go build ./...
	$(GO_LINTER) run

lint-python: $(VENV)/bin/mypy
	$(VENV)/bin/ruff check .
	tools/scripts/check-types $(VENV)/bin/mypy

lint-workflows: $(WORKFLOW_LINTER)
	$(WORKFLOW_LINTER) examples/workflows/github/*.yml

$(WORKFLOW_LINTER):
	GOBIN=$(@D) go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT)

$(GO_LINTER):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)

$(VENV)/bin/mypy: | deps
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet ruff==$(RUFF) mypy==$(MYPY)
