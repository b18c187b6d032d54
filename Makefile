# The front door. CMake and Ninja do the building.
BUILD ?= build
SANITIZED := $(BUILD)/sanitized
THREADS := $(BUILD)/threads
# WEB=OFF leaves out `strata open`, and needs no Node.js.
WEB ?= ON
JOBS ?= $(shell nproc)
CTEST := ctest --output-on-failure --no-tests=error -j $(JOBS)

.PHONY: all setup demo test test-optimised test-sanitized test-threads lint format bench fuzz package clean

all: $(BUILD)/build.ninja
	cmake --build $(BUILD) --target programs

setup:
	@scripts/install-packages build python $(if $(filter ON,$(WEB)),web)

$(BUILD)/build.ninja: | setup
	cmake -S . -B $(BUILD) -G Ninja -DSTRATA_WERROR=ON -DSTRATA_WEB=$(WEB)

$(SANITIZED)/build.ninja: | setup
	cmake -S . -B $(SANITIZED) -G Ninja -DSTRATA_WEB=$(WEB) -DCMAKE_BUILD_TYPE=Debug \
	    -DSTRATA_SANITIZE=address,undefined

$(THREADS)/build.ninja: | setup
	cmake -S . -B $(THREADS) -G Ninja -DSTRATA_WEB=$(WEB) -DCMAKE_BUILD_TYPE=Debug \
	    -DSTRATA_SANITIZE=thread

demo: all
	@scripts/install-packages demo
	@scripts/demo $(BUILD)

test: test-optimised test-sanitized test-threads

test-optimised: $(BUILD)/build.ninja
	@scripts/install-packages demo package test
	cmake --build $(BUILD)
	$(CTEST) --test-dir $(BUILD)

test-sanitized: $(SANITIZED)/build.ninja
	@scripts/install-packages demo package test
	cmake --build $(SANITIZED)
	$(CTEST) --test-dir $(SANITIZED)

test-threads: $(THREADS)/build.ninja
	@scripts/install-packages demo package test
	cmake --build $(THREADS) --target tests
	$(CTEST) --test-dir $(THREADS)

lint: $(BUILD)/build.ninja
	@scripts/install-packages test lint
	cmake --build $(BUILD)
	scripts/lint $(BUILD) $(FILES)

format:
	@scripts/install-packages lint
	scripts/lint --fix $(FILES)

bench: all
	@scripts/install-packages demo test bench
	cmake --build $(BUILD) --target strata_python
	python3 -B bench/run.py --build $(BUILD) $(ONLY)

SECONDS ?= 600
fuzz: all
	@scripts/install-packages demo package test
	cmake -S . -B $(BUILD)/fuzzing -G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Debug \
	    -DSTRATA_SANITIZE=fuzzer-no-link,address,undefined -DSTRATA_WEB=OFF
	cmake --build $(BUILD)/fuzzing --target fuzzer
	scripts/fuzz $(BUILD) $(SECONDS) $(ONLY)

package: $(BUILD)/build.ninja
	@scripts/install-packages package
	cmake --build $(BUILD) --target installables strata_python
	cd $(BUILD) && cpack
	scripts/make-wheel $(BUILD) $(BUILD)

clean:
	rm -rf $(BUILD)
