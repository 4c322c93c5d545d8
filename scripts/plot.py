"""Draws the plots in docs/ from the output of scripts/bench.

(scripts/bench N L && scripts/bench steps sweep) > results.txt && python3 scripts/plot.py results.txt docs

A plot whose rows are not in the results is left as it is.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt

Times = dict[str, float]


def read_rows(path: Path) -> dict[str, Times]:
    """Each line is a row's name and then pairs of a contender and its time."""
    rows = {}
    for line in path.read_text().splitlines():
        name, *fields = line.split()
        if fields[:1] == ["ratio"]:
            rows[name] = dict(zip(fields[::2], map(float, fields[1::2]), strict=True))
    return rows


def series(rows: dict[str, Times], prefix: str) -> dict[int, Times]:
    endings = {name.removeprefix(prefix): times for name, times in rows.items() if name.startswith(prefix)}
    found = {int(ending): times for ending, times in endings.items() if ending.isdigit()}
    return dict(sorted(found.items()))


def plot_sizes(rows: dict[str, Times], target: Path) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
    libraries = {"psort": ["psort"], "CUB": ["cub_radix", "cub_merge"], "Thrust": ["thrust"], "Kokkos": ["kokkos"]}
    for panel, items in zip(panels, ["u32", "u32+u32"], strict=True):
        sizes = series(rows, f"N/{items}/")
        for library, names in libraries.items():
            best = {n: min(t[name] for name in names if name in t) for n, t in sizes.items() if names[0] in t}
            if best:
                panel.loglog(list(best), list(best.values()), marker=".", label=library)
        panel.set(title=items, xlabel="keys")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("microseconds")
    panels[0].legend()
    figure.savefig(target, dpi=100)


def plot_segments(rows: dict[str, Times], target: Path) -> None:
    figure, panels = plt.subplots(2, 2, figsize=(10, 6.5), sharex=True, sharey=True, layout="constrained")
    for panel, items in zip(panels.flat, ["u32", "f32", "u64", "i32+f64"], strict=True):
        lengths = series(rows, f"L/{items}/")
        for name, label in [("psort", "psort"), ("cub", "CUB")]:
            panel.loglog(list(lengths), [times[name] for times in lengths.values()], marker=".", label=label)
        panel.set_title(items)
        panel.grid(alpha=0.3)
    figure.supxlabel("segment length, with $2^{25}$ keys in all")
    figure.supylabel("microseconds")
    panels[0, 0].legend()
    figure.savefig(target, dpi=100)


def plot_time_step(rows: dict[str, Times], target: Path) -> None:
    figure, panels = plt.subplots(2, 3, figsize=(11, 6.5), sharex=True, sharey="row", layout="constrained")
    labels = {"psort": "psort", "radix": "CUB's radix sort", "atomics": "counting by atomics", "copy": "one copy"}
    shuffled_at = 50  # Shuffled input has no step, so it stands apart from the curves.
    for line, (way, title) in zip(panels, [("order", "the order"), ("copy_into", "copy_into")], strict=True):
        own = {name.removesuffix(f"/{way}"): times for name, times in rows.items()}
        for panel, filling in zip(line, [8, 64, 1000], strict=True):
            steps = series(own, f"sweep/{filling}/")
            for name, label in labels.items():
                sigmas = [hundredths / 100 for hundredths in steps]
                (curve,) = panel.loglog(sigmas, [times[name] for times in steps.values()], marker=".", label=label)
                panel.plot(shuffled_at, own[f"sweep/{filling}/shuffled"][name], marker="o", color=curve.get_color())
            panel.set_xticks([0.01, 0.1, 1, 10, shuffled_at], ["0.01", "0.1", "1", "10", "shuffled"])
            panel.set_title(f"{title}, {filling} a cell")
            panel.grid(alpha=0.3, which="both")
    figure.suptitle("$2^{24}$ particles with 8 doubles each")
    figure.supxlabel("the deviation of a step along each axis, in cells")
    figure.supylabel("microseconds")
    panels[1, 0].legend()
    figure.savefig(target, dpi=100)


if __name__ == "__main__":
    results = read_rows(Path(sys.argv[1]))
    plots = [("N/", plot_sizes, "sizes"), ("L/", plot_segments, "segments"), ("sweep/", plot_time_step, "time_step")]
    for family, plot, stem in plots:
        if any(name.startswith(family) for name in results):
            plot(results, Path(sys.argv[2]) / f"{stem}.png")
