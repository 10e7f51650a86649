"""gfxc-wrap on a CMake project, hipRTC and comgr's other clients. The code runs in the emulator."""

import json
import shlex
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import rocm

SOURCES = rocm.HERE / "wrap"
LENIENT = "-Wl,--allow-shlib-undefined"  # the runtime needs its own, newer libstdc++
MODES = [], ["--optimize"]
DECLARATIONS = "int __attribute__((overloadable)) max(int, int); int printf(constant char *, ...);"


def setUpModule():
    global folder
    rocm.install()
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))


def run(*command):
    """CMake would find the runtime's copies of its own libraries."""
    environment = None if "cmake" in command else rocm.ENVIRONMENT
    return subprocess.run(
        command, env=environment, cwd=folder, capture_output=True, text=True, timeout=300
    )


def wrap(*command):
    """The result has the account of the modules."""
    result = run(rocm.BUILD / "gfxc-wrap", "--log", folder / "log", *command)
    result.modules = [json.loads(line) for line in (folder / "log").read_text().splitlines()]
    result.compilers = [module["compiler"] for module in result.modules]
    return result


def sim(cpu):
    return rocm.BUILD / "gfxc-sim", f"-mcpu={cpu}", "--strict"


class WrapTest(unittest.TestCase):
    def assert_succeeds(self, result):
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def assert_right(self, result):
        self.assertEqual((result.stdout, result.stderr, result.returncode), ("right\n", "", 0))


class CMakeProject(WrapTest):
    def build_and_run(self, name, configure, options, kind, flags):
        package = folder / "rocm/lib/cmake/hip-lang"
        package.mkdir(parents=True, exist_ok=True)
        shutil.copy(SOURCES / "hip-lang-config.cmake", package)
        settings = {
            "BUILD_TYPE": kind,
            "C_COMPILER": rocm.LLVM / "clang",
            "HIP_COMPILER": rocm.LLVM / "clang++",
            "HIP_COMPILER_ROCM_ROOT": folder / "rocm",
            "HIP_ARCHITECTURES": "gfx90a;gfx942",
            "HIP_FLAGS": shlex.join(rocm.hip_flags("gfx942") + flags),
            "HIP_STANDARD_LIBRARIES": shlex.join([*rocm.HIP_LIBRARIES, LENIENT]),
        }
        defines = [f"-DCMAKE_{key}={value}" for key, value in settings.items()]
        self.assert_succeeds(configure("cmake", "-S", SOURCES / "project", "-B", name, *defines))

        result = wrap(*options, "cmake", "--build", name, "-j2")
        self.assert_succeeds(result)
        self.assertCountEqual(
            [(module["cpu"], module["compiler"], module["optimize"]) for module in result.modules],
            [(cpu, "gfxc", bool(options)) for cpu in ("gfx90a", "gfx942")],
        )
        for cpu in "gfx90a", "gfx942":
            self.assert_right(run(*sim(cpu), f"{name}/polynomial"))

    def test_debug_build_with_the_old_driver(self):
        self.build_and_run("old", run, [], "Debug", ["--no-offload-new-driver"])

    def test_optimized_build_with_the_new_driver(self):
        self.build_and_run("new", wrap, ["--optimize"], "Release", ["--offload-new-driver"])


class HipRtc(WrapTest):
    """HIP's own kernels, which it compiles as it starts, are one module of each run."""

    @classmethod
    def setUpClass(cls):
        command = rocm.clang("gfx1100", SOURCES / "rtc.hip")
        rocm.must(*command, "-O0", *rocm.HIP_LIBRARIES, "-o", folder / "rtc")

    def test_programs_run(self):
        for options in MODES:
            with self.subTest(options):
                cases = "name_expressions", "obsolete_flags"
                result = wrap(*options, *sim("gfx1100"), "./rtc", *cases)
                self.assert_right(result)
                self.assertEqual(result.compilers, ["gfxc"] * 3)
                self.assertEqual({module["optimize"] for module in result.modules}, {bool(options)})

    def test_it_works_inside_the_virtual_gpu_too(self):
        result = run(*sim("gfx1100"), rocm.BUILD / "gfxc-wrap", "./rtc", "obsolete_flags")
        self.assert_right(result)

    def test_a_refusal_is_in_the_programs_log(self):
        result = wrap(*sim("gfx1100"), "./rtc", "wide_vector")
        self.assertRegex(
            result.stdout, r"log: gfxc-wrap: error: kernels.* for gfx1100: .*1024 lanes"
        )
        self.assertEqual(result.compilers, [None])

    def test_falling_back(self):
        result = wrap("--optimize", "--fall-back", *sim("gfx1100"), "./rtc", "wide_vector")
        self.assertEqual(result.stdout, "right\n")
        self.assertRegex(result.stderr, r"^gfxc-wrap: kernels.* goes to LLVM: .*1024 lanes.*\n$")
        self.assertCountEqual(result.compilers, ["gfxc", "llvm"])

    def test_clangs_errors_are_in_the_programs_log(self):
        result = wrap(*sim("gfx1100"), "./rtc", "syntax_error")
        self.assertRegex(result.stdout, r"kernels.hip:1:1: error")


class OpenCl(WrapTest):
    @classmethod
    def setUpClass(cls):
        cxx = [rocm.LLVM / "clang++", "-std=c++17", "-w", f"-I{rocm.RUNTIME}/include"]
        comgr = [f"-L{rocm.RUNTIME}/lib", "-Wl,--no-as-needed", LENIENT, "-lamd_comgr"]
        newer, client = folder / "libamd_comgr.so.3", folder / "client.o"
        rocm.must(*cxx, "-shared", "-fPIC", SOURCES / "comgr_3.cpp", *comgr, "-o", newer)
        rocm.must(*cxx, "-c", SOURCES / "comgr_client.cpp", "-o", client)
        rocm.must(*cxx, client, *comgr, "-o", folder / "client-2")
        rocm.must(*cxx, client, newer, *comgr, "-o", folder / "client-3")

    def build_and_run(self, command, body, options="-DN=6", one_step=False):
        source = f"{DECLARATIONS} kernel void k(global int *x, int y) {{ {body} }}"
        built = wrap(*command, source, options, "k.hsaco", *["one-step"] * one_step)
        self.assert_succeeds(built)
        self.assertEqual(built.compilers, ["gfxc"] * (1 if one_step else 2))
        self.assertEqual("s_endpgm" in built.stdout, not one_step)
        launch = "--grid", "1", "--block", "1", "out:x:4", "i32:7"
        result = run(rocm.BUILD / "gfxc-run", "k.hsaco", *launch)
        self.assert_succeeds(result)
        return struct.unpack("i", (folder / "x").read_bytes())[0], result.stdout

    def test_both_versions_of_comgr(self):
        for client in "./client-2", "./client-3":
            for options in MODES:
                with self.subTest(client=client, options=options):
                    result = self.build_and_run([*options, client], "*x = N * max(y, 2);")
                    self.assertEqual(result, (42, ""))

    def test_source_to_executable(self):
        result = self.build_and_run(["./client-3"], "*x = N * max(y, 2);", one_step=True)
        self.assertEqual(result, (42, ""))

    def test_options_in_one_string(self):
        result = self.build_and_run(["--optimize", "./client-2"], "*x = M * N;", "-DM=3  -DN=5")
        self.assertEqual(result, (15, ""))

    def test_printf(self):
        for options in MODES:
            with self.subTest(options):
                body = r'*x = N; printf("y is %d\n", y);'
                result = self.build_and_run([*options, "./client-2"], body)
                self.assertEqual(result, (6, "y is 7\n"))
