"""HIP programs under ROCm's own runtime and gfxc-sim."""

import functools
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import rocm

FEATURES = ["launches", "copies", "host_memory", "streams_and_events", "graphs", "device_malloc"]
FEATURES += ["run_time_compilation", "threads"]
GREETINGS = [f"workgroup {number}" for number in range(64)]


def setUpModule():
    global folder
    rocm.install()
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))


@functools.cache
def program(name, cpu, back_end):
    path = folder / f"{name}-{cpu}-{back_end}"
    rocm.build(name, cpu, path, back_end)
    return path


def simulate(cpu, *command, **environment):
    return subprocess.run(
        [rocm.BUILD / "gfxc-sim", f"-mcpu={cpu}", *command],
        env={**rocm.ENVIRONMENT, **environment},
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=300,
    )


class SimTest(unittest.TestCase):
    def assert_right(self, result):
        """Returns the other lines of its output."""
        *lines, last = result.stdout.splitlines() or [""]
        self.assertEqual((last, result.stderr, result.returncode), ("right", "", 0))
        return lines


class CorrectPrograms(SimTest):
    def test_features(self):
        for cpu, back_end in ("gfx942", "gfxc"), ("gfx1100", "gfxc"), ("gfx900", "llvm"):
            with self.subTest(cpu):
                path = program("runtime", cpu, back_end)
                cases = ["forks", *FEATURES, "cooperative_launch", "printing"]
                lines = self.assert_right(simulate(cpu, "--strict", path, *cases))
                self.assertCountEqual(lines, GREETINGS)

    def test_images(self):
        for cpu in "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1201":
            with self.subTest(cpu):
                path = program("images", cpu, "gfxc" if cpu == "gfx1100" else "llvm")
                self.assert_right(simulate(cpu, path, "arrays", "linear_memory", "surfaces"))

    def test_deterministic_runs_print_in_order(self):
        path = program("runtime", "gfx1100", "gfxc")
        lines = self.assert_right(simulate("gfx1100", "--deterministic", path, "printing"))
        self.assertEqual(lines, GREETINGS)

    def test_clocks_run_on_and_are_the_same_each_time(self):
        for cpu in "gfx942", "gfx1100":
            path = program("runtime", cpu, "gfxc")
            self.assertEqual(*(self.assert_right(simulate(cpu, path, "clocks")) for _ in range(2)))
        self.assert_right(simulate(cpu, "--unchecked", path, "clocks"))

    def test_a_limit_on_the_size_of_files(self):
        path = program("runtime", "gfx942", "gfxc")
        self.assert_right(simulate("gfx942", "prlimit", f"--fsize={1 << 30}", path, "launches"))
        result = simulate("gfx942", "prlimit", f"--fsize={1 << 20}", path, "launches")
        self.assertRegex(result.stderr, r"^gfxc-sim: error: .*\(ulimit -f\), which is 1048576 ")
        self.assertNotIn(result.returncode, (0, -signal.SIGXFSZ))

    def test_exit_during_a_launch(self):
        self.assert_right(simulate("gfx942", program("runtime", "gfx942", "gfxc"), "early_exit"))

    def test_statistics_are_of_the_programs_own_kernels(self):
        path = program("runtime", "gfx942", "gfxc")
        runs = []
        for _ in range(2):
            self.assert_right(simulate("gfx942", "--stats", "stats.json", path, "launches"))
            runs.append([*map(json.loads, (folder / "stats.json").read_text().splitlines())])
        shapes = [(each["kernel"], each["grid"], each["block"], each["waves"]) for each in runs[0]]
        add = "_Z3addPii", [32768, 1, 1], [256, 1, 1], 512
        self.assertEqual(shapes, [add, ("_Z3sumPKiPi", [32768, 1, 1], [128, 1, 1], 512)])
        self.assertTrue(all(each["cycles"] > each["instructions"] > 512 for each in runs[0]))
        self.assertTrue(all(each["clocks"] > 0 for each in runs[0]))
        self.assertEqual(*([each["cycles"] for each in run] for run in runs))

    def test_as_a_model(self):
        client = folder / "client.so"
        source = rocm.HERE / "programs/model_client.cpp"
        rocm.must(rocm.LLVM / "clang++", "-shared", "-fPIC", source, "-o", client)
        command = ["--model", "topology", "env", f"LD_PRELOAD={client}"]
        path = program("runtime", "gfx1100", "gfxc")
        self.assert_right(simulate("gfx1100", *command, path, *FEATURES))
        result = simulate("gfx1100", *command, program("faults", "gfx1100", "gfxc"), "overrun")
        self.assertIn("which has 13 bytes", result.stderr)

    def test_the_loader_judges_code_objects(self):
        right = f"{program('runtime', 'gfx942', 'gfxc')}.hsaco"
        for_another = f"{program('runtime', 'gfx1100', 'gfxc')}.hsaco"
        result = simulate("gfx942", sys.executable, rocm.HERE / "load.py", right, for_another)
        self.assertRegex(result.stdout, f"^{re.escape(for_another)}: .*\n1 loaded, 1 refused\n$")


class Mistakes(SimTest):
    def run_case(self, case, *options, back_end="gfxc"):
        return simulate("gfx1100", *options, program("faults", "gfx1100", back_end), case)

    def assert_fault(self, result, message, error):
        self.assertRegex(result.stderr, f"^gfxc-sim: fault: {message}\n.*HSA_STATUS_ERROR_{error}")
        self.assertEqual((result.stdout, result.returncode), ("", -signal.SIGABRT))

    def test_overrun_by_one_byte(self):
        source = (rocm.HERE / "programs/faults.hip").read_text()
        line = source[: source.index("// the store")].count("\n") + 1
        message = rf"_Z4fillPc: `global_store_b8 .*` at .*faults.hip:{line}:.* lane 13: "
        message += "writes 1 bytes at offset 13 of the buffer at 0x[0-9a-f]+, which has 13 bytes"
        for back_end in "gfxc", "llvm":
            self.assert_right(self.run_case("exact_fit", back_end=back_end))
            result = self.run_case("overrun", back_end=back_end)
            self.assert_fault(result, message, "MEMORY_APERTURE_VIOLATION")

    def test_other_addresses_are_checked_even_without_checks(self):
        cases = {"underrun": "at offset -1 of .*", "host_pointer": "in no buffer"}
        for case, message in {**cases, "use_after_free": "in no buffer"}.items():
            result = self.run_case(case, "--unchecked")
            self.assert_fault(result, f"_Z4fillPc: .*{message}", "MEMORY_APERTURE_VIOLATION")

    def test_races_and_undefined_values(self):
        cases = {"race": "_Z7reversePib: .* race: .*", "undefined": "_Z4leakPi: .* undefined .*"}
        for case, message in cases.items():
            result = self.run_case(case)
            self.assertRegex(result.stderr, f"^gfxc-sim: warning: {message}\n$")  # just once
            self.assertEqual(result.returncode, 0)
            self.assert_fault(self.run_case(case, "--strict"), message, "EXCEPTION")
            self.assert_right(self.run_case(case, "--unchecked"))

    def test_trap(self):
        self.assert_fault(self.run_case("trap"), "_Z4stopv: .* the kernel trapped", "EXCEPTION")

    def test_limit(self):
        result = self.run_case("endless", "--limit", "5000")
        self.assert_fault(result, ".* its limit of 5000 instructions", "EXCEPTION")

    def test_progress_on_a_terminal(self):
        ours, theirs = os.openpty()
        path = program("faults", "gfx1100", "gfxc")
        command = [rocm.BUILD / "gfxc-sim", "-mcpu=gfx1100", path, "endless"]
        with subprocess.Popen(command, env=rocm.ENVIRONMENT, stderr=theirs) as process:
            os.close(theirs)
            shown = os.read(ours, 1000).decode()
            process.kill()
        os.close(ours)
        self.assertRegex(shown, r"gfxc-sim: _Z4spinPVi: 0/1 workgroups, [\d.]+M instructions")
