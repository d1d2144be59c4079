#!/usr/bin/env python3
"""generate-glad.py GLAD OUTPUT EXTENSION...: writes glad's single header for GL and GLES."""
import pathlib
import subprocess
import sys
import tempfile

glad, output, *extensions = sys.argv[1:]
with tempfile.TemporaryDirectory() as output_directory:
    # Later desktop versions come in through their extensions, so few functions are looked up.
    subprocess.run(
        [glad, "--quiet", "--reproducible", "--merge", "--api", "gl:core=3.3,gles2=3.2"]
        + ["--extensions", ",".join("GL_" + name for name in extensions)]
        + ["--out-path", output_directory, "c", "--header-only", "--mx"],
        check=True,
    )
    header = pathlib.Path(output_directory, "include/glad/gl.h").read_text(encoding="utf-8")
# glad renames this macro in its copy of khrplatform.h, and EGL's headers need it.
header = header.replace("KHRONOS_GLAD_API_PTR", "KHRONOS_APIENTRY")
pathlib.Path(output).write_text("#pragma GCC system_header\n" + header, encoding="utf-8")
