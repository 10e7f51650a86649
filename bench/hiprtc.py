"""hiprtc.py LIBRARY FILE OPTION...: compiles a file with hipRTC, as a running program does."""

import ctypes
import sys
from pathlib import Path

library, path, *options = sys.argv[1:]
hiprtc, program = ctypes.CDLL(library), ctypes.c_void_p()
source = Path(path).read_bytes()
words = (ctypes.c_char_p * len(options))(*map(str.encode, options))
if hiprtc.hiprtcCreateProgram(ctypes.byref(program), source, b"kernel", 0, None, None):
    sys.exit("hiprtcCreateProgram failed")
if hiprtc.hiprtcCompileProgram(program, len(options), words):
    size = ctypes.c_size_t()
    hiprtc.hiprtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value + 1)
    hiprtc.hiprtcGetProgramLog(program, log)
    sys.exit(log.value.decode(errors="replace"))
