#!/usr/bin/env python3
"""Writes the code blocks of Markdown pages as a source file and a CMake file for each TriSpike target.

A block is a whole program, or statements that may use the names in context/.
"""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path

NOT_COMPILED = ("", "sh", "text", "yaml")
BLOCK = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include.*", re.MULTILINE)
COMPONENT = re.compile(r"\b(fortran|kokkos_kernels|mpi)\b")


def wrap(language: str, code: str, page: Path, line: int, name: str) -> tuple[str, str]:
    """Gives the file that a block belongs in, and its text there."""
    component = COMPONENT.search(code)
    target = component[1] if component else "trispike"
    includes = "\n".join(INCLUDE.findall(code))
    body = f'#line {line} "{page.name}"\n{INCLUDE.sub("", code)}'
    match language:
        case "cpp":
            scope = f"namespace {name}" if "int main(" in code else f"void {name}()"
            return f"{target}.cpp", f"{includes}\n#include <{target}_names.hpp>\n{scope} {{\n{body}}}\n"
        case "c":
            return "c.c", f"{includes}\n#include <names.h>\nvoid {name}(void) {{\n{body}}}\n"
        case "fortran":
            context = 'use trispike\nuse trispike_elliptic\ninclude "names.inc"'
            return "fortran.f90", f"subroutine {name}\n{context}\n{code}end\n"
        case "cmake":
            return f"{target}.cmake", re.sub(r"\bapp\b", f"check_{target}", code)
    sys.exit(f"{page}:{line}: label this block cpp, c, fortran, cmake or one of {NOT_COMPILED[1:]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pages", nargs="+", type=Path)
    options = parser.parse_args()
    files: dict[str, str] = defaultdict(str)
    for number, page in enumerate(options.pages):
        text = page.read_text(encoding="utf-8")
        for block in BLOCK.finditer(text):
            if block[1] not in NOT_COMPILED:
                line = text.count("\n", 0, block.start(2)) + 1
                file, code = wrap(block[1], block[2], page, line, f"page_{number}_line_{line}")
                files[file] += code
    options.folder.mkdir(exist_ok=True)
    for file, code in files.items():
        (options.folder / file).write_text(code, encoding="utf-8")


if __name__ == "__main__":
    main()
