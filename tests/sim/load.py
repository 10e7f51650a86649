#!/usr/bin/python3
"""load.py FILE...: has ROCm's loader load and validate each code object. Run it under gfxc-sim."""

import ctypes
import sys
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

AGENT_DEVICE, GPU, PROFILE_BASE = 17, 1, 0
hsa = ctypes.CDLL("libhsa-runtime64.so.1")


def call(name, *arguments):
    if status := getattr(hsa, f"hsa_{name}")(*arguments):
        raise OSError(f"hsa_{name} gives {status:#x}")


def find_gpu():
    agents = []

    @ctypes.CFUNCTYPE(c_int, c_uint64, c_void_p)
    def visit(agent, _):
        kind = c_int()
        call("agent_get_info", c_uint64(agent), AGENT_DEVICE, byref(kind))
        agents.extend([c_uint64(agent)] * (kind.value == GPU))
        return 0

    call("iterate_agents", visit, None)
    return agents[0]


def load(gpu, code):
    reader, executable, problems = c_uint64(), c_uint64(), c_int()
    call("code_object_reader_create_from_memory", code, c_size_t(len(code)), byref(reader))
    call("executable_create_alt", PROFILE_BASE, 0, None, byref(executable))
    try:
        call("executable_load_agent_code_object", executable, gpu, reader, None, None)
        call("executable_freeze", executable, None)
        call("executable_validate", executable, byref(problems))
        if problems.value:
            raise OSError("it is not valid")
    finally:
        call("executable_destroy", executable)
        call("code_object_reader_destroy", reader)


call("init")
gpu, refused = find_gpu(), 0
for path in sys.argv[1:]:
    try:
        load(gpu, Path(path).read_bytes())
    except OSError as error:
        print(f"{path}: {error}")
        refused += 1
call("shut_down")
print(f"{len(sys.argv) - 1 - refused} loaded, {refused} refused")
sys.exit(refused > 0)
