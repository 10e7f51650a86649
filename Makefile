# `make TARGETS=gfxc-run` builds one target; `make OPTIONS=-DGFXC_LTO=OFF` passes options to CMake.
JOBS ?= $(shell nproc)
TARGETS ?= all
MAKEFLAGS += --no-print-directory

.PHONY: all quick clean

all:
	cmake -S . -B build $(OPTIONS)
	cmake --build build -j $(JOBS) --target $(TARGETS)

# Without LTO and with the unit tests, for short edit cycles.
quick:
	cmake -S . -B build-quick -DGFXC_LTO=OFF -DBUILD_TESTING=ON $(OPTIONS)
	cmake --build build-quick -j $(JOBS) --target $(TARGETS)

clean:
	rm -rf build build-*
