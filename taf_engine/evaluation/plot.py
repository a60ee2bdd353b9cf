"""Drawing quality against lag."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from taf_engine import policies
from taf_engine.options import POLICIES, Options
from taf_engine.text.languages import language

MARKERS = "osD^vP*X"


def draw(results: Sequence[dict[str, Any]], title: str, paths: Sequence[Path]) -> None:
    """A policy has one colour. A curve with futures is solid, and one without is dashed."""
    curves: dict[str, list[dict[str, Any]]] = {}
    for result in results:
        curves.setdefault(result["curve"], []).append(result)
    with rc_context({"text.parse_math": False, "svg.hashsalt": "taf"}):
        figure = Figure(figsize=(10, 5.6), layout="constrained")
        axes = figure.subplots()
        for index, (name, runs) in enumerate(curves.items()):
            _draw_curve(axes, name, sorted(runs, key=lambda run: run["laal"] or 0), index)
        unit = "words" if language(results[0]["options"]["source"]).spaced else "characters"
        axes.set(xlabel=f"LAAL, in {unit}", ylabel="BLEU", title=title)
        axes.grid(alpha=0.25)
        figure.legend(loc="outside right center", fontsize="small", frameon=False, handlelength=3.5)
        for path in paths:
            figure.savefig(path, dpi=110)


def _draw_curve(axes: Axes, name: str, runs: Sequence[dict[str, Any]], index: int) -> None:
    options = Options(**runs[0]["options"])
    label = name.removeprefix("policy=")
    if policies.named(options.policy).decide is None:  # whose lag is off the scale
        label += f" (LAAL {runs[0]['laal']:.1f})"
        axes.axhline(runs[0]["bleu"], color="grey", linestyle=":", label=label)
        return
    colour = f"C{list(POLICIES).index(options.policy)}"
    lags = [run["laal"] for run in runs]
    qualities = [run["bleu"] for run in runs]
    bottoms, tops = zip(*(run["bleu_interval"] for run in runs), strict=True)
    lefts, rights = zip(*(run["laal_interval"] for run in runs), strict=True)
    axes.vlines(lags, bottoms, tops, color=colour, alpha=0.25)
    axes.hlines(qualities, lefts, rights, color=colour, alpha=0.25)
    style = "-" if policies.uses_futures(options) else "--"
    marker = MARKERS[index % len(MARKERS)]
    axes.plot(lags, qualities, style, color=colour, marker=marker, label=label)
