"""Checks that every include among the library's headers points down the layers of docs/architecture.md."""

import re
import sys
from pathlib import Path

# From the bottom up. A header may include those of its own part and of any lower layer, but none of the
# parts beside it. The longest prefix of a path under detail/ names its part.
LAYERS = (
    ("core/",),
    ("backend/", "arguments/"),
    ("views/", "reduction/"),
    ("dispatch/tuning", "elliptic/", "wide/"),
    ("algebra/",),
    ("form/",),
    ("dispatch/engine.hpp", "dispatch/one_matrix_engine.hpp"),
    ("general/",),
    ("lean/gpu/", "lean/cpu/"),
    ("dispatch/",),
    ("rowwise/",),
    ("plan/", "in_kernel/", "kokkos_kernels/"),
    ("analysis/", "mpi/"),
)
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer}

# These share the layers below them, and nothing with one another.
MODULES = (("algebra/", "form/", "general/", "lean/", "dispatch/"), ("wide/",), ("elliptic/",))

# The public headers that hold only plain types, and so lie below every layer.
PLAIN_HEADERS = ("options.hpp", "status.hpp")


def part_of(path: str) -> str | None:
    return max((part for part in HEIGHT if path.startswith(part)), key=len, default=None)


def fault(header: str, included: str) -> str | None:
    """Why `header`, under detail/, may not include `included`, under trispike/."""
    if included in PLAIN_HEADERS:
        return None
    if not included.startswith("detail/"):
        return "a public header"
    target = included.removeprefix("detail/")
    own, other = part_of(header), part_of(target)
    if own is None or other is None:
        return "one of them is in no layer"
    if len({module for module in MODULES for path in (header, target) if path.startswith(module)}) > 1:
        return "another module"
    return None if own == other or HEIGHT[other] < HEIGHT[own] else "not in a lower layer"


def main() -> int:
    detail = Path(__file__).resolve().parent.parent / "include/trispike/detail"
    faults = []
    for path in sorted(detail.rglob("*.hpp")):
        header = path.relative_to(detail).as_posix()
        for included in re.findall(r'#\s*include\s*[<"]trispike/([^>"]+)', path.read_text(encoding="utf-8")):
            if reason := fault(header, included):
                faults.append(f"{header} includes {included}: {reason}")
    print("\n".join(faults) or "Every include points down.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
