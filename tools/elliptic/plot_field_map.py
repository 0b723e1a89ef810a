"""Draws the field map that the example gradient_coil or golay_coil writes. Needs matplotlib."""

import argparse
import csv
from pathlib import Path

from matplotlib import colors, patches, pyplot

SPHERE_RADIUS = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("map", type=Path, help="gradient_coil.csv or golay_coil.csv")
    parser.add_argument("picture", type=Path)
    parser.add_argument("--cryostat", type=float, metavar="RADIUS", help="marks a cryostat, in metres")
    options = parser.parse_args()
    with options.map.open(encoding="utf-8") as file:
        field = {(float(p["x_m"]), float(p["z_m"])): 1e6 * float(p["Bz_T"]) for p in csv.DictReader(file)}
    xs, zs = (sorted({point[axis] for point in field}) for axis in (0, 1))
    values = [[field[x, z] for z in zs] for x in xs]

    figure, axes = pyplot.subplots(figsize=(8, 0.6 + 6.3 * xs[-1] / zs[-1]), layout="constrained")
    mesh = axes.pcolormesh(zs, xs, values, cmap="RdBu_r", norm=colors.Normalize(-60, 60))
    axes.contour(zs, xs, values, levels=range(-25, 26, 10), colors="0.25", linewidths=0.5, linestyles="solid")
    axes.add_patch(patches.Circle((0, 0), SPHERE_RADIUS, fill=False, linestyle="--"))
    if options.cryostat:
        for side in (-1, 1):
            axes.axhline(side * options.cryostat, color="black", linestyle=":", linewidth=1)
        axes.text(zs[3], options.cryostat + 0.02, "cryostat")
    axes.set(xlabel="z (m)", ylabel="x (m)", aspect="equal")
    figure.colorbar(mesh, label="$B_z$ (µT for 1 A)", extend="both")
    figure.savefig(options.picture, dpi=100)


if __name__ == "__main__":
    main()
