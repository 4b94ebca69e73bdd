# A thin front to CMake and scripts/. See docs/building.md.

BUILD ?= build
PREFIX = /usr/local
PROFILE_SUITES = gpu_d3d_waves gpu_dispatch graph_language ml_elementwise ml_graph ml_short_form
CMAKE = $(if $(wildcard .deps/build.stamp),.deps/build/bin/cmake,cmake)
# The pinned Python, or the system's where set-up had no conda client.
PYTHON = $(if $(wildcard .deps/build.stamp),.deps/build/bin/python3 -E -s,python3)

.PHONY: all demo install reference operator-docs site clean help \
	setup setup-oracles setup-models setup-lint setup-dialects setup-browser \
	test-programs test test-profiles sweep sanitize sanitize-threads fuzz \
	strict layers abi-baseline lint format dist dist-small dist-tests dist-check wheel wheel-check \
	bench bench-programs bench-compile bench-operator-compile bench-python bench-scaling \
	bench-layout bench-dispatch bench-graph
.NOTPARALLEL:

all: setup ## Build build/bin/drx and the library, after installing what they need into .deps
	@scripts/build.sh $(BUILD) directrix drx python

setup:
	@scripts/setup.sh build dxc layout

setup-oracles:
	@scripts/setup.sh oracles

setup-models: ## Install what the examples with real models need, and their oracles
	@scripts/setup.sh models

setup-lint:
	@scripts/setup.sh lint

setup-dialects: ## Install the compilers with which the tests check the definitions of drx layout
	@scripts/setup.sh dialects
	@scripts/cross_compilers.sh

setup-browser: ## Install what the tests of the site need, less Chromium itself
	@scripts/setup.sh browser

demo: all ## Run an HLSL shader, a cumulative sum, a job file and two work graphs
	@scripts/build.sh $(BUILD) examples
	$(BUILD)/bin/drx devices
	$(BUILD)/examples/first_kernel
	$(BUILD)/examples/cumulative_sum
	$(BUILD)/bin/drx run examples/jobs/saxpy.json
	$(BUILD)/examples/work_graph
	$(BUILD)/bin/drx run examples/shaders/penrose.hlsl --entry Wheel --stats \
		--out Picture=$(BUILD)/penrose.png:800x400

test-programs: setup ## Build the tests and examples without running them
	@scripts/build.sh $(BUILD) all test_programs

test: test-programs setup-oracles setup-models ## Run every test under Vulkan validation; ONLY="gpu_* cli" picks some
	@$(PYTHON) scripts/run_tests.py $(BUILD) --only '$(ONLY)' $(ARGS)

test-profiles: test-programs ## Run a few suites as on other GPUs, and at other wave sizes
	@for device in "minimum --wave 8" "mobile --wave 4" "amd --wave 4" "intel --wave 8"; do \
		echo "== --profile $$device"; \
		$(PYTHON) scripts/run_tests.py $(BUILD) --only '$(PROFILE_SUITES)' --profile $$device || exit; \
	done
	@$(PYTHON) scripts/run_tests.py $(BUILD) --only 'gpu_d3d_waves gpu_d3d_arithmetic' --wave 16

sweep: all setup-oracles ## Run every case of every operator against its oracle; ARGS go to pytest
	@$(PYTHON) scripts/run_tests.py $(BUILD) --timeout 14400 --sweep $(ARGS)

operator-docs: all ## Write docs/operators.md from the operator table
	@$(PYTHON) scripts/operator_docs.py $(BUILD)/bin/drx docs/operators.md

sanitize: setup ## Run the tests under ASan and UBSan; takes ONLY too
	@scripts/build.sh $(BUILD)/sanitize -DDRX_SANITIZE=ON all test_programs
	@$(PYTHON) scripts/run_tests.py $(BUILD)/sanitize --sanitize --only '$(ONLY)'

sanitize-threads: setup ## Run eight threads on one device under ThreadSanitizer
	@scripts/build.sh $(BUILD)/threads -DDRX_SANITIZE_THREADS=ON threads_device
	TSAN_OPTIONS=suppressions=scripts/races.supp DRX_VALIDATE=0 $(BUILD)/threads/tests/threads_device

fuzz: all ## Fuzz the parsers briefly, or for FUZZ_SECONDS each; takes ONLY, REPLAY
	@scripts/setup.sh fuzz
	@scripts/build_fuzzer.sh $(BUILD)/fuzz
	@$(PYTHON) tests/fuzz/run.py $(BUILD) --only '$(ONLY)' $(FUZZ_SECONDS:%=--seconds %) \
		$(if $(REPLAY),--replay '$(REPLAY)')

strict: setup ## Build everything with warnings as errors
	@scripts/build.sh $(BUILD)/strict -DDRX_WERROR=ON all

layers: all ## Check the layers' order and the public API's rules
	@$(PYTHON) scripts/check_layers.py --library $(BUILD)/lib/libdirectrix.so

abi-baseline: all ## Make the public headers the baseline; refuses a break without ARGS=--unreleased
	@$(PYTHON) scripts/abi.py $(BUILD)/lib/libdirectrix.so --refresh $(ARGS)

lint: setup setup-lint ## Run clang-format, clang-tidy, ruff and mypy; FILES="src/ml a.c" picks some
	@scripts/build.sh $(BUILD) $(if $(FILES),$(if $(filter bindings%,$(FILES)),python,build.ninja),python)
	@scripts/lint.sh check $(BUILD) $(FILES)

format: setup-lint ## Format the C and Python files; takes FILES too
	@scripts/lint.sh format $(BUILD) $(FILES)

reference: setup ## Write the API reference, build/api.html, from the headers
	@$(PYTHON) scripts/reference.py $(BUILD)/api.html

install: ## Install what make built; takes PREFIX (/usr/local) and DESTDIR
	@test -f $(BUILD)/bin/drx || { echo "error: run make first." >&2; exit 1; }
	@$(CMAKE) --install $(BUILD) --prefix "$(PREFIX)"

dist: bench-programs ## Make the full and the small archive in dist/
	@$(PYTHON) scripts/dist.py $(BUILD) small full

dist-small: bench-programs ## Make only the small archive, which has no lavapipe
	@$(PYTHON) scripts/dist.py $(BUILD) small

dist-tests: test-programs bench-programs ## Make an archive that runs the tests on a machine without .deps
	@$(PYTHON) scripts/dist.py $(BUILD) tests

dist-check: dist ## Unpack the archives elsewhere and use them in an empty environment
	@scripts/check_dist.sh

WHEEL = PATH="$(CURDIR)/.deps/build/bin:$$PATH" $(PYTHON) -m pip wheel --quiet --wheel-dir dist \
	--no-build-isolation --no-deps --no-index "-Ccmake.define.DRX_BUILD=$$(realpath $(BUILD))"

wheel: all ## Make the Python package's wheel, and the one with lavapipe, in dist/
	@$(WHEEL) -Ccmake.define.DRX_WHEEL=main .
	@$(WHEEL) bindings/python/cpu
	@ls -sh dist/*.whl

wheel-check: wheel ## Install the wheels, and from git, into fresh environments and use them
	@scripts/check_wheels.sh

bench: all ## Run the benchmarks beside their peers (needs a GPU, PyTorch and nvcc); takes ARGS
	PYTHONPATH=$(BUILD)/python python3 bench/run.py $(ARGS)

bench-compile: setup ## Time compiles and cache hits beside the bare DXC call (needs no GPU)
	@scripts/build.sh $(BUILD) bench-compile
	@$(BUILD)/bench/compile

bench-operator-compile: all ## Time an operator's cold and cached compile (needs no GPU)
	@PYTHONPATH=$(BUILD)/python $(PYTHON:-E=) bench/operator_compile.py

bench-python: all ## Time what Python adds to a cached call (needs no GPU)
	@PYTHONPATH=$(BUILD)/python $(PYTHON:-E=) bench/python_calls.py

bench-scaling: all ## Measure graphs and jobs at the usual size and at ten times it (needs no GPU)
	@PYTHONPATH=$(BUILD)/python $(PYTHON:-E=) bench/scaling.py
	@$(PYTHON) bench/scaling_jobs.py $(BUILD)/bin/drx

bench-layout: all ## Time a struct's page beside clang, and a site at three sizes; takes ARGS
	@$(PYTHON) bench/layout.py --build $(BUILD) $(ARGS)

bench-programs: all
	@scripts/build.sh $(BUILD) bench-dispatch bench-graph

bench-dispatch: bench-programs ## Time dispatches, copies and start-up beside plain Vulkan; takes ARGS
	@python3 bench/dispatch.py --build $(BUILD) $(ARGS)

bench-graph: bench-programs ## Time work graphs beside plain indirect dispatches; takes ARGS
	@$(BUILD)/bench/graph bench/graphs $(ARGS)

site: HEADERS = $(file <tools/layout/pages/site_headers.txt)
site: all ## Build the struct reference for Win32 and DirectX in build/site; takes HEADERS, ARGS
	rm -rf $(BUILD)/site
	$(BUILD)/bin/drx layout $(strip $(HEADERS)) '*' --format html -o $(BUILD)/site $(ARGS)

clean: ## Delete what was built, but not .deps
	rm -rf $(BUILD) dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-22s %s\n", $$1, $$2 }' Makefile
