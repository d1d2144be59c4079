#!/usr/bin/env python3
"""generate-glad.py GLAD OUTPUT: writes the GL sample's loader as a single header."""
import pathlib
import subprocess
import sys
import tempfile

glad, output = sys.argv[1:]
with tempfile.TemporaryDirectory() as directory:
    subprocess.run(
        [glad, "--quiet", "--reproducible", "--api", "gl:core=3.3", "--extensions", "GL_KHR_debug"]
        + ["--out-path", directory, "c", "--header-only"],
        check=True,
    )
    header = pathlib.Path(directory, "include/glad/gl.h").read_text(encoding="utf-8")
pathlib.Path(output).write_text("#pragma GCC system_header\n" + header, encoding="utf-8")
