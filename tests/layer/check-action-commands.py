#!/usr/bin/env python3
"""check-action-commands.py REGISTRY INCLUDE_DIRECTORY

Fails if REGISTRY (a vk.xml) has an action command that the layer does not hook and that
exempt-commands.txt does not list, or if the layer's declarations conflict with the Vulkan headers
in INCLUDE_DIRECTORY.
"""
import os
import pathlib
import re
import shlex
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

TEST_DIRECTORY = pathlib.Path(__file__).resolve().parent


def run_compiler(include_directory: str, options: list[str], source: str) -> str:
    command = shlex.split(os.environ.get("CC", "cc"))
    command += ["-std=c23", "-I", str(TEST_DIRECTORY.parents[1]), "-I", include_directory]
    source = '#include "inject/vulkan/functions.h"\n' + source
    return subprocess.check_output(command + options + ["-xc", "-"], input=source, text=True)


def list_hooked_commands(include_directory: str) -> set[str]:
    """A hook also serves its name with the suffix KHR or EXT."""
    source = "#define LIST(name, ...) HOOKED name\nLAYER_DEVICE_HOOKS(LIST)\n"
    names = re.findall(r"HOOKED (\w+)", run_compiler(include_directory, ["-E", "-P"], source))
    return {f"vk{name}{suffix}" for name in names for suffix in ("", "KHR", "EXT")}


def list_exempt_commands() -> set[str]:
    text = (TEST_DIRECTORY / "exempt-commands.txt").read_text(encoding="utf-8")
    groups = re.findall(r"^reason: .+\n((?:vk\w+\n)+)", text, re.MULTILINE)
    return {name for group in groups for name in group.split()}


def map_action_commands(registry: str) -> dict[str, str]:
    """Maps the name of each action command, and of each alias, to the command's name."""
    commands = ElementTree.parse(registry).findall("commands/command")
    names = [c.findtext("proto/name", "") for c in commands if "action" in c.get("tasks", "")]
    aliases = {c.attrib["name"]: c.attrib["alias"] for c in commands if c.get("alias") in names}
    return {name: name for name in names} | aliases


def main(registry: str, include_directory: str) -> None:
    for options in ([], ["-DVK_ENABLE_BETA_EXTENSIONS", "-include", "vulkan/vulkan.h"]):
        run_compiler(include_directory, ["-fsyntax-only", "-Werror"] + options, "")
    actions = map_action_commands(registry)
    hooked, exempt = list_hooked_commands(include_directory), list_exempt_commands()
    errors = [f"{name} is both hooked and exempt" for name in sorted(hooked & exempt)]
    errors += [
        f"{name} is an action command, but is neither hooked nor in exempt-commands.txt"
        for name, target in actions.items()
        if name not in hooked and target not in exempt
    ]
    if "vkCmdDispatch" not in actions:
        errors.append(f"{registry} does not mark vkCmdDispatch as an action command")
    if errors:
        sys.exit("\n".join(errors))
    print(f"{len(actions)} action commands and aliases are hooked or exempt")


main(*sys.argv[1:])
