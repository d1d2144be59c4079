#!/usr/bin/env python3
"""make-man-page.py TEMPLATE OUTPUT PASSCLOCK: fills in the page from the command's own help."""
import re
import subprocess
import sys
from pathlib import Path

template, output, program = sys.argv[1:]


def get_output(*arguments: str) -> str:
    return subprocess.check_output([Path(program).resolve(), *arguments], encoding="utf-8").strip()


def escape_roff(text: str) -> str:
    text = " ".join(text.split()).replace("\\", "\\e").replace("-", "\\-")
    return "\\&" + text


def describe_command(command: str) -> str:
    usage, text = get_output(command, "--help").split("\n\n", 1)
    lines = [f".SS {command}", ".B " + escape_roff(usage.removeprefix("usage: "))]
    # An entry is a paragraph, or an option with the more deeply indented lines after it.
    for entry in re.split(r"\n\n|\n(?=  -)", text):
        option = re.match(r" *(-.+?)  +(.*)", entry, re.DOTALL)
        if option:
            lines += [".TP", ".B " + escape_roff(option[1]), escape_roff(option[2])]
        else:
            lines += [".PP", "\n.br\n".join(map(escape_roff, re.split(r"(?<=[.%])\n", entry)))]
    return "\n".join(lines)


commands = re.findall(r"^  (\w+)  ", get_output("--help"), re.MULTILINE)
page = Path(template).read_text(encoding="utf-8")
sections = "\n".join(map(describe_command, commands))
page = page.format(version=get_output("--version"), commands=sections)
Path(output).write_text(page, encoding="utf-8")
