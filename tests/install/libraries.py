#!/usr/bin/env python3
"""libraries.py KIND FILE: checks the dependencies and exported symbols of a library.

KIND is shared, windows, static or inject."""
import re
import subprocess
import sys
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include/passclock"
LIBC = r"lib[cm]\.so\.6|ld-linux.*"
SANITIZERS = r"lib(a|ub|t)san\.so.*"
# Any other export would take part in the game's symbol resolution.
INJECT_EXPORTS = r"passclock_\w+|__gmon_start__"


def find_in_output(pattern, *command):
    return set(re.findall(pattern, subprocess.check_output(command, text=True), re.MULTILINE))


def get_public_names():
    text = "".join(path.read_text() for path in HEADERS.glob("*.h"))
    declaration = r"^[^#\n]*\bPCLK_(?:API|HOT_API_)\b[^(;]*?\b(pclk_\w+)[(;]"
    return set(re.findall(declaration, text, re.MULTILINE))


def get_defined_names(*nm_arguments):
    names = find_in_output(r"^\w+ [A-Za-z] (\S+)$", "nm", "--defined-only", *nm_arguments)
    return {name for name in names if not name.startswith("__odr_asan")}


def get_dependencies(path):
    return find_in_output(r"NEEDED +(\S+)", "objdump", "-p", path)


def check_names(message, names, allowed):
    unexpected = sorted(name for name in names if not re.fullmatch(allowed, name))
    if unexpected or not names:
        sys.exit(f"{message}: {unexpected or 'none found'}")


def check_exports(names):
    if names != get_public_names():
        sys.exit(f"exports differ from headers: {sorted(names ^ get_public_names())}")


kind, library = sys.argv[1:]
if kind == "windows":
    dump = ["x86_64-w64-mingw32-objdump", "-p", library]
    imports = find_in_output(r"DLL Name: (\S+)", *dump)
    check_names("unexpected dependencies", imports, r"(KERNEL32|msvcrt)\.dll")
    check_exports(find_in_output(r"^\t\[ *\d+\] (\w+)$", *dump))
elif kind == "static":
    check_names("unprefixed symbols", get_defined_names("-g", library), r"pclk_\w+|__x86\..*")
else:
    check_names("unexpected dependencies", get_dependencies(library), f"{LIBC}|{SANITIZERS}")
    if kind == "shared":
        check_exports(get_defined_names("-D", library))
        soname = find_in_output(r"SONAME +(\S+)", "objdump", "-p", library)
        check_names("wrong soname", soname, r"libpassclock\.so\.\d+")
    else:
        check_names("unexpected exports", get_defined_names("-D", library), INJECT_EXPORTS)
