#!/usr/bin/env python3
"""options.py DIRECTORY [--all]: builds combinations of the feature options with gcc and clang.

Without --all, eight combinations that hold every setting of every pair of options."""
import os
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
OPTIONS = re.findall(r"option\('(\w+)', type: 'feature'", (ROOT / "meson_options.txt").read_text())
# These two only add samples and tests, so they follow `samples`.
SAMPLE_OPTIONS = ["glfw", "imgui"]
OPTIONS = [name for name in OPTIONS if name not in SAMPLE_OPTIONS]
build_root = Path(sys.argv[1])


def run_command(*command, **options):
    result = subprocess.run(
        command, cwd=ROOT, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )
    if result.returncode != 0:
        sys.exit(f"{result.stdout[-8000:]}\nfailed: {' '.join(map(str, command))}")
    return result.stdout


def build_variant(compiler, flags, graphics_changed):
    """False when every target is the same as one that was built before."""
    directory = build_root / compiler
    if (directory / "build.ninja").exists():
        run_command("meson", "setup", "--reconfigure", directory, *flags)
    else:
        cpp = {"gcc": "g++", "clang-22": "clang++-22"}[compiler]
        env = os.environ | {"CC": f"ccache {compiler}", "CXX": f"ccache {cpp}"}
        run_command("meson", "setup", directory, "--werror", "-Dbuildtype=plain", *flags, env=env)
    if graphics_changed:  # so that a generated header left over cannot hide a missing one
        run_command("ninja", "-C", directory, "-t", "cleandead")
    return "no work to do" not in run_command("ninja", "-C", directory)


def get_combinations():
    if "--all" in sys.argv:
        return product([True, False], repeat=len(OPTIONS))
    # An orthogonal array: the parities of a row's number under seven masks.
    masks = [4, 2, 1, 3, 5, 6, 7]
    assert len(masks) == len(OPTIONS)
    return ([bin(row & mask).count("1") % 2 == 0 for mask in masks] for row in range(8))


last_graphics = None
for settings in get_combinations():
    enabled = [name for name, on in zip(OPTIONS, settings) if on]
    flags = [f"-D{name}={'enabled' if name in enabled else 'disabled'}" for name in OPTIONS]
    sample_setting = "enabled" if "samples" in enabled else "disabled"
    flags += [f"-D{name}={sample_setting}" for name in SAMPLE_OPTIONS]
    graphics = {"gl", "vulkan"} & set(enabled)
    has_changed = build_variant("gcc", flags, graphics != last_graphics)
    if has_changed or "--all" not in sys.argv:
        build_variant("clang-22", flags, graphics != last_graphics)
    last_graphics = graphics
    print("builds:", " ".join(enabled) or "nothing enabled", flush=True)
