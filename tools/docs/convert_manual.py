"""Rewrites the manual, which is in GitHub's Markdown, in the dialect of Doxygen 1.9.

Doxygen has no links to headings or to other files. So each heading gets a label, each link becomes a
reference that Doxygen checks, and each linked source file gets a page that lists it. The page docs/NAME.md
has the label manual_NAME, by which the headers refer to it. Line numbers are kept, for Doxygen's messages.
"""

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PUBLIC_HEADERS = ROOT / "include/trispike"

FENCE = re.compile(r"^( *)```(\S*)$")
HEADING = re.compile(r"^(#+) (.*)")
# The first alternative skips code, in which brackets are not links.
LINK = re.compile(r"`[^`]*`|(!?)\[([^]]*)\]\(([^)\s]*)\)")
# Other languages stay plain: Doxygen would colour them as C++, and it changes the case of Fortran.
LANGUAGES = {"c": "{.c}", "cpp": "{.cpp}"}


def label_of(path: Path, anchor: str = "") -> str:
    if path.suffix != ".md":
        return "source_" + re.sub(r"\W", "_", path.relative_to(ROOT).as_posix())
    if anchor:
        return f"manual_{path.stem}_{anchor.replace('-', '_')}"
    return "index" if path == README else f"manual_{path.stem}"


def github_anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def convert_page(page: Path, linked_sources: set[Path]) -> str:
    """Gives the page's new text, and adds the source files and folders that it links to."""

    def convert_link(link: re.Match[str]) -> str:
        is_image, text, target = link.groups()
        if target is None:  # Doxygen ends code at an apostrophe, unless its backticks are doubled.
            return f"`{link[0]}`" if "'" in link[0] else link[0]
        if "://" in target:
            return link[0]
        file, _, anchor = target.partition("#")
        path = (page.parent / file).resolve() if file else page
        if not path.exists():
            sys.exit(f"{page}: the link to {target} is broken")
        if is_image:
            return f"![{text}]({path.name})"
        text = text.replace("`", "")
        if path.parent == PUBLIC_HEADERS and path.is_file():
            return f"[{text}](@ref trispike/{path.name})"
        if path.suffix != ".md":
            linked_sources.add(path)
        return f"[{text}](@ref {label_of(path, anchor)})"

    lines: list[str] = []
    anchors: Counter[str] = Counter()
    in_code = False
    for line in page.read_text(encoding="utf-8").splitlines():
        if fence := FENCE.match(line):
            in_code = not in_code
            lines.append(f"{fence[1]}```{LANGUAGES.get(fence[2], '{.unparsed}') if in_code else ''}")
        elif in_code or (page == README and not lines):  # Doxygen itself labels the main page.
            lines.append(line)
        elif heading := HEADING.match(line):
            anchor = github_anchor(heading[2])
            repeats = anchors[anchor]
            anchors[anchor] += 1
            label = label_of(page, f"{anchor}-{repeats}" if repeats else anchor) if lines else label_of(page)
            lines.append(f"{heading[1]} {heading[2].replace('`', '')} {{#{label}}}")
        else:
            lines.append(LINK.sub(convert_link, line))
    return "\n".join(lines) + "\n"


def source_pages(linked_sources: set[Path]) -> str:
    """Gives a page for each of these files and folders, and for each file in the folders."""
    contents = {
        path: sorted(file for file in path.rglob("*") if file.is_file() and file.suffix != ".pyc")
        for path in linked_sources
        if path.is_dir()
    }
    paths = sorted(linked_sources.union(*contents.values()))
    pages = ["@page sources Source files\n" + "".join(f"\n- @subpage {label_of(path)}" for path in paths)]
    for path in paths:
        if path.is_dir():
            body = "\n".join(f"- @ref {label_of(file)}" for file in contents[path])
        else:
            is_code = path.suffix in (".c", ".cpp", ".h", ".hpp")
            body = f'@{"include" if is_code else "verbinclude"} "{path}"'
        pages.append(f"@page {label_of(path)} {path.relative_to(ROOT)}\n@details\n{body}")
    return "".join(f"/** {page}\n*/\n" for page in pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the pages are written")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)

    # Doxygen sorts pages by file name, so a number puts them in the order of the README's table.
    table = re.findall(r"^\| \[.*?\]\(docs/(\w+\.md)\)", README.read_text(encoding="utf-8"), re.MULTILINE)
    names = dict.fromkeys(table + sorted(page.name for page in ROOT.glob("docs/*.md")))
    pages = {f"{number:02}_{name}": ROOT / "docs" / name for number, name in enumerate(names)}
    for name in ("CONTRIBUTING.md", "CHANGELOG.md"):
        pages[f"{len(pages)}_{name}"] = ROOT / name
    linked_sources: set[Path] = set()
    for name, page in {"README.md": README, **pages}.items():
        (folder / name).write_text(convert_page(page, linked_sources), encoding="utf-8")
    (folder / "sources.dox").write_text(source_pages(linked_sources), encoding="utf-8")


if __name__ == "__main__":
    main()
