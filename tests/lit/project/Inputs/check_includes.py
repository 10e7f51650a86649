"""Holds the tree that is named to the table of folders in its docs/architecture.md."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1]).resolve()
page = (root / "docs/architecture.md").read_text()
ROWS = dict(re.findall(r"^\| `(\S+/)` \|.*\|(.*)\|$", page, re.M))


def allowed(folder):
    """Itself, the headers that its row names, and the folders with all that they may include."""
    paths = {folder}
    for name in re.findall(r"[\w./]+", ROWS[folder]):
        if "." in name:
            paths.add(f"src/{name}")
        else:
            paths |= allowed(
                {"include": "include/gfxc/", "tools": "tools/"}.get(name, f"src/{name}/")
            )
    return paths


def included(file):
    """The project's own files. The others are the system's, or made by the build."""
    for name in re.findall(r'^ *# *include *["<](.*)[">]', file.read_text(), re.M):
        places = file.parent, *(root / top for top in ("include", "src", "tools", "sim", "wrap"))
        if found := next((place / name for place in places if (place / name).exists()), None):
            yield str(found.resolve().relative_to(root))


def problems(file):
    path = str(file.relative_to(root))
    folder = max((folder for folder in ROWS if path.startswith(folder)), key=len, default=None)
    if not folder:
        return [f"{path} is in no folder of the table"]
    prefixes = tuple(allowed(folder))
    wrong = [name for name in included(file) if not name.startswith(prefixes)]
    return [f"{path} may not include {name}" for name in wrong]


tops = "clients", "include", "sim", "src", "tools", "wrap"
files = [file for top in tops for file in sorted(root.glob(f"{top}/**/*.*"))]
sources = [file for file in files if file.suffix in (".c", ".h", ".def")]
sys.exit("\n".join(line for file in sources for line in problems(file)) or None)
