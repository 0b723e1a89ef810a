"""Fails if a public name in Doxygen's XML output has no description.

Doxygen 1.9.4 does not itself warn of an enumerator, nor of every name in a header without a file comment.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

NAMED_COMPOUNDS = ("class", "concept", "struct", "union")


def is_described(element: ElementTree.Element) -> bool:
    descriptions = element.findall("briefdescription") + element.findall("detaileddescription")
    return any("".join(description.itertext()).strip() for description in descriptions)


def fault_at(definition: ElementTree.Element, name: str | None) -> str:
    place = definition.findall("location")[0].attrib
    return f"{place['file']}:{place['line']}: {name} is not documented"


def undescribed_names(file: Path) -> Iterator[str]:
    compound = ElementTree.parse(file).findall("compounddef")[0]
    if compound.get("prot") == "private":
        return
    if compound.get("kind") in NAMED_COMPOUNDS and not is_described(compound):
        yield fault_at(compound, compound.findtext("compoundname"))
    for member in compound.iterfind(".//memberdef[@prot='public']"):
        for element in (member, *member.findall("enumvalue")):
            if not is_described(element):
                yield fault_at(member, element.findtext("name"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Doxygen's XML output")
    folder = parser.parse_args().folder
    compounds = ElementTree.parse(folder / "index.xml").iterfind("compound")
    faults = {fault for item in compounds for fault in undescribed_names(folder / f"{item.get('refid')}.xml")}
    print("\n".join(sorted(faults)) or "Every public name is documented.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
