"""Writes the example files beside this script. All of their values are made up."""

from pathlib import Path

import numpy as np

HERE = Path(__file__).parent


def write(name, header, rows):
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    (HERE / name).write_text("\n".join(lines) + "\n")


def shapes(rng):
    """Two spirals, and two clouds that touch."""
    turns = np.linspace(0, 1.25, 200)
    arm = (1 + 2 * turns) * np.array([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])
    parts = [sign * arm.T + rng.normal(0, 0.05, (200, 2)) for sign in (1, -1)]
    parts += [rng.normal(centre, 0.6, (120, 2)) for centre in ([6.2, 1.7], [6.6, -1.5])]
    points = rng.permutation(np.vstack(parts)).round(3)
    write("shapes.csv", "name,x,y", ([f"p{row}", *point] for row, point in enumerate(points)))


def seeds(rng):
    """Three overlapping kinds in mixed units, and pairs of which about one in ten is wrong."""
    kind = rng.integers(3, size=180)
    means = np.array([[5.0, 2.6, 28], [5.9, 2.9, 36], [5.6, 3.4, 39]])
    values = rng.normal(means[kind], [0.3, 0.18, 4]).round(2)
    rows = ([f"s{row}", *values[row], "abc"[kind[row]]] for row in range(180))
    write("seeds.csv", "sample,length_mm,width_mm,mass_mg,kind", rows)
    pairs = [rng.choice(180, 2, replace=False) for _ in range(150)]
    same = [(kind[a] == kind[b]) != (rng.random() < 0.1) for a, b in pairs]
    links = np.where(same, "must", "cannot")
    rows = ([f"s{a}", f"s{b}", link] for (a, b), link in zip(pairs, links, strict=True))
    write("seed-pairs.csv", "a,b,link", rows)


if __name__ == "__main__":
    shapes(np.random.default_rng(0))
    seeds(np.random.default_rng(0))
