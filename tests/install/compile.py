#!/usr/bin/env python3
"""Checks that the public headers and the manual's examples work as both C and C++.

compile.py headers [HEADER...]             compiles each public header
compile.py docs [PAGE...]                  compiles each example
compile.py run BUILD_DIRECTORY [PAGE...]   also links and runs each example; needs a display

An example without main is run by examples/NAME.c, where NAME is the last function that it defines.
Code for a toolkit that is not installed is skipped, unless its header or page is an argument."""
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STRICT = "-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wcast-qual -Werror".split()
# The SDL macro leaves out the compiler's intrinsics, which take most of a compilation.
COMMON_FLAGS = [f"-I{ROOT}/include", "-DSDL_DISABLE_IMMINTRIN_H", *STRICT]
# A game may be written in any standard from these on.
C = ["-xc", "-std=c11", "-Wstrict-prototypes"]
CPP = ["-xc++", "-std=c++11"]
NEWEST = [["-xc", "-std=c23"], ["-xc++", "-std=c++23"]]
# Not MSVC, but with _MSC_VER and without __GNUC__, so it takes the headers' MSVC branches.
MSVC = "clang-22 --target=x86_64-pc-windows-msvc -ffreestanding -idirafter /usr/include".split()
# The pkg-config package that each #include needs.
PACKAGES = {
    "<SDL.h>": "sdl2",
    "<SDL_opengl.h>": "gl",
    "<passclock/sdl2.h>": "sdl2",
    "<passclock/sdl3.h>": "sdl3",
    "<passclock/glfw.h>": "glfw3",
    "<passclock/imgui.h>": "imgui",
    "<passclock/vulkan.h>": "vulkan",
}
OPTIONAL_PACKAGES = {"sdl3", "glfw3", "imgui"}
BLOCK_MACRO_USES = """
void use(pclk_{api} *timer);
void use(pclk_{api} *timer)
{{
    (void)timer;
#if defined(__GNUC__) || defined(__cplusplus)
    {macro}, "outer");
    {macro}, "inner");
#endif
}}
"""
MACRO_USES = {
    "gl.h": BLOCK_MACRO_USES.format(api="gl", macro="PCLK_GL_PASS(timer"),
    "vulkan.h": BLOCK_MACRO_USES.format(api="vk", macro="PCLK_VK_PASS(timer, VK_NULL_HANDLE"),
    "passclock.h": """
void use(long long n);
void use(long long n)
{
#if defined(__GNUC__) || defined(__cplusplus)
    PCLK_SCOPE("block");
#endif
    PCLK_SCOPE_BEGIN("scope");
    PCLK_COUNT("count", n);
    pclk_note("%lld %zu", n, sizeof n);
    pclk_phase_begin(PCLK_PHASE_SCENE);
    pclk_phase_end(PCLK_PHASE_SCENE);
    PCLK_SCOPE_END();
}
""",
}


def find_packages(source: str) -> set[str]:
    return {package for include, package in PACKAGES.items() if include in source}


@cache
def query_package(option: str, package: str) -> list[str]:
    output = subprocess.check_output(["pkg-config", option, package], text=True)
    return [re.sub("^-I", "-isystem", flag) for flag in shlex.split(output)]


def get_package_flags(option: str, source: str) -> list[str]:
    return [flag for name in sorted(find_packages(source)) for flag in query_package(option, name)]


def lacks_toolkit(source: str) -> bool:
    for package in find_packages(source) & OPTIONAL_PACKAGES:
        if subprocess.run(["pkg-config", "--exists", package]).returncode != 0:
            print(f"skipping code for {package}, which is not installed")
            return True
    return False


def select_languages(source: str, languages: list[list[str]]) -> list[list[str]]:
    """Dear ImGui has no C form."""
    is_cpp_only = "imgui" in find_packages(source)
    return [flags for flags in languages if not is_cpp_only or "-xc++" in flags]


def run_compiler(source: str, command: list[str], output_flags: list[str]) -> bool:
    full_command = [*command, *COMMON_FLAGS, *get_package_flags("--cflags", source), "-"]
    if subprocess.run(full_command + output_flags, input=source, text=True).returncode == 0:
        return True
    print("failed:", *full_command, *output_flags, file=sys.stderr)
    return False


def check_syntax(source: str, command: list[str]) -> bool:
    return all(
        run_compiler(source, command + linkage, ["-fsyntax-only"])
        for linkage in ([], ["-DPCLK_DISABLE"])
    )


def compile_headers(*names: str) -> Iterator[bool]:
    for name in names or sorted(path.name for path in (ROOT / "include/passclock").glob("*.h")):
        source = f"#include <passclock/{name}>\n" * 2 + MACRO_USES.get(name, "")
        if not names and lacks_toolkit(source):
            continue
        # The toolkits' headers for Windows are not here.
        compilers = [["gcc"], ["clang-22"]] + ([] if find_packages(source) - {"vulkan"} else [MSVC])
        for compiler, language in product(compilers, select_languages(source, [C, CPP, *NEWEST])):
            yield check_syntax(source, compiler + language)


def list_examples(pages: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    """Yields each example's source once for each language."""
    all_pages = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
    for page in [ROOT / name for name in pages] or all_pages:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"^ *```(?:c|cpp|c\+\+)\n(.*?)^ *```", text, re.M | re.S):
            line = text.count("\n", 0, block.start(1)) + 1
            source = f'#line {line} "{page}"\n{block[1]}'
            if pages or not lacks_toolkit(source):
                yield from product([source], select_languages(source, [C, CPP]))


def find_driver(source: str) -> Path | None:
    """Returns None if the example has its own main."""
    name = re.findall(r"^\w[^(;]*?(\w+)\([^;{]*\)\n\{", source, re.M)[-1]
    driver = Path(__file__).resolve().parent / "examples" / f"{name}.c"
    if name != "main" and not driver.exists():
        sys.exit(f"{source.splitlines()[0]}: add {driver}, to run this example")
    return None if name == "main" else driver


def compile_examples(*pages: str) -> Iterator[bool]:
    for source, language in list_examples(pages):
        find_driver(source)
        yield check_syntax(source, ["gcc", *language])


def run_example(source: str, language: list[str], build_directory: Path, directory: Path) -> bool:
    """Every program runs three frames, and a driver's exit status says whether its checks hold."""
    if driver := find_driver(source):
        source += f'#line 1 "{driver}"\n{driver.read_text()}'
    program, dump = directory / "example", directory / "dump.txt"
    link_flags = [f"-L{build_directory}", f"-Wl,-rpath,{build_directory}", "-lpassclock", "-lm"]
    link_flags += [*get_package_flags("--libs", source), "-Wl,--allow-shlib-undefined"]
    command = ["g++" if language is CPP else "gcc", *language, f"-I{ROOT}"]
    if not run_compiler(source, command, ["-o", str(program), *link_flags]):
        return False
    variables = {"PASSCLOCK": f"start; autodump {dump}", "XDG_CACHE_HOME": str(directory)}
    with (directory / "stdout.txt").open("w") as stdout:  # a file, so that ftell works
        result = subprocess.run([program, "3"], stdout=stdout, env=os.environ | variables)
    status = result.returncode
    if status == 0 and re.search(r"^captured +3 frames", dump.read_text(), re.M):
        return True
    print(f"failed: {source.splitlines()[0]} as {language[1]}: status {status}", file=sys.stderr)
    return False


def run_examples(build_directory: str, *pages: str) -> Iterator[bool]:
    for source, language in list_examples(pages):
        with tempfile.TemporaryDirectory() as directory:
            yield run_example(source, language, Path(build_directory).resolve(), Path(directory))


MODES = {"headers": compile_headers, "docs": compile_examples, "run": run_examples}
if len(sys.argv) < 2 or sys.argv[1] not in MODES:
    sys.exit(__doc__)
results = list(MODES[sys.argv[1]](*sys.argv[2:]))
print(f"{sum(results)} of {len(results)} pass")
sys.exit(0 if results and all(results) else 1)
