#!/usr/bin/env python3
"""Fails when a source file includes a header of a directory that its own may not depend on.

The order of the directories is read from the table in docs/architecture.md."""
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE_ROW = re.compile(r"^\| `(\w+)/", re.MULTILINE)
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def find_included_directory(root: Path, source: Path, header: str) -> str | None:
    """The top-level directory of the header; None for a system or generated header."""
    for base in (source.parent, root, root / "include"):
        path = Path(os.path.normpath(base / header))
        if path.is_file() and path.is_relative_to(root):
            return path.relative_to(root).parts[0]
    return None


def find_violations(root: Path, layers: list[str]) -> Iterator[str]:
    for layer_index, layer in enumerate(layers):
        allowed = layers[: layer_index + 1]
        for source in sorted((root / layer).rglob("*.[ch]")):
            for line_number, line in enumerate(source.read_text().splitlines(), start=1):
                match = INCLUDE.match(line)
                directory = match and find_included_directory(root, source, match[1])
                if directory and directory not in allowed:
                    yield (
                        f"{source.relative_to(root)}:{line_number}: {layer}/ must not depend on "
                        f"{directory}/: {line.strip()}"
                    )


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()
    layers = TABLE_ROW.findall((root / "docs/architecture.md").read_text())
    if not layers:
        sys.exit("check-includes: docs/architecture.md has no table of directories")
    violations = list(find_violations(root, layers))
    for violation in violations:
        print(violation, file=sys.stderr)
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
