# `make TARGETS=gfxc-run` builds one target; `make OPTIONS=-DGFXC_LTO=OFF` passes options to CMake.
JOBS ?= $(shell nproc)
TARGETS ?= all
LLVM_BIN ?= /usr/lib/llvm-22/bin
MAKEFLAGS += --no-print-directory

.PHONY: all bench demo fuzz test test-sim test-builds test-clients quick sanitize packages clean

all:
	cmake -S . -B build $(OPTIONS)
	cmake --build build -j $(JOBS) --target $(TARGETS)

demo: TARGETS = all matmul
demo: all
	build/matmul examples/matmul.ll gfx1100 gfx942

# CTest runs under the sanitizers. The lit tests run again on the optimised build, as do the library's.
# round-trip.test runs only a helper, which is the same both times.
test: packages
	$(MAKE) all sanitize
	ctest --test-dir build-sanitize -j $(JOBS) --output-on-failure
	$(LLVM_BIN)/lit -sv --param bin=build --param helpers=build-sanitize --param llvm=$(LLVM_BIN) \
	    --filter-out round-trip.test tests/lit
	/usr/bin/python3 -m unittest discover -s tests/library

# HIP programs under ROCm's own runtime, gfxc-sim and gfxc-wrap. Needs micromamba.
test-sim: packages all
	tests/install-packages g++
	LLVM_BIN=$(LLVM_BIN) /usr/bin/python3 -m unittest discover -s tests/sim

# Installs the Python package beside Triton and tinygrad, and runs their kernels. Needs micromamba.
test-clients:
	tests/clients/run

# A build by clang, under ThreadSanitizer, must make the same bytes as the usual one.
test-builds: packages all
	cmake -S . -B build-threads -DCMAKE_C_COMPILER=$(LLVM_BIN)/clang -DCMAKE_C_FLAGS=-fsanitize=thread \
	    -DGFXC_LTO=OFF -DGFXC_STATIC=OFF $(OPTIONS)
	cmake --build build-threads -j $(JOBS)
	tests/builds/run.py $(LLVM_BIN)/clang

# Twenty minutes on each parser. `make fuzz FUZZ='mir --seconds 60'` runs less.
fuzz: packages
	cmake -S . -B build-fuzz -DCMAKE_C_COMPILER=$(LLVM_BIN)/clang -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link \
	    -DGFXC_LTO=OFF -DBUILD_TESTING=ON -DGFXC_SANITIZE=ON $(OPTIONS)
	cmake --build build-fuzz -j $(JOBS) --target gfxc fuzz-targets
	tests/fuzz/run.py --llvm $(LLVM_BIN) $(FUZZ)

# Makes every figure of docs/performance.md, into build/bench. `make bench BENCH='--every 20'` takes a
# sample of the programs, and WAIT has more arguments for bench/wait.py. Needs micromamba.
bench: export LLVM_BIN := $(LLVM_BIN)
bench: all
	tests/install-packages clang-22 g++ lld-22 llvm-22 python3 python3-numpy time
	/usr/bin/python3 bench/compare.py $(BENCH)
	/usr/bin/python3 bench/interfaces.py >build/bench/interfaces.md
	/usr/bin/python3 bench/wait.py $(WAIT) >build/bench/wait.md
	/usr/bin/python3 bench/growth.py >build/bench/growth.txt

# Without LTO and with the tests, for short edit cycles: `ctest --test-dir build-quick` runs them.
quick sanitize:
	cmake -S . -B build-$@ -DGFXC_LTO=OFF -DBUILD_TESTING=ON -DGFXC_LLVM_BIN=$(LLVM_BIN) \
	    -DGFXC_SANITIZE=$(if $(filter sanitize,$@),ON,OFF) $(OPTIONS)
	cmake --build build-$@ -j $(JOBS) --target $(TARGETS)

packages:
	tests/install-packages clang-22 clang-tools-22 cmake dpkg-dev file gcc libc6-dev libclang-rt-22-dev \
	    libcmocka-dev lld-22 llvm-22 llvm-22-runtime llvm-22-tools locales pkg-config python3 \
	    python3-numpy python3-z3

clean:
	rm -rf build build-*
