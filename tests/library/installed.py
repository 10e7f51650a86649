"""Installs build/, or the build that GFXC_BUILD names, where the tests can use it as users do."""

import atexit
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GFXC_BUILD", ROOT / "build")).resolve()
SCRATCH = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, SCRATCH)


def run(*command, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def install(component):
    prefix = SCRATCH / component
    run("cmake", "--install", BUILD, "--prefix", prefix, "--component", component)
    return prefix
