"""report.html: one file that needs no network and runs no script."""

import base64
import io
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from movie_retrieval.evaluation import plots, tables


def render_report(results: Mapping[str, Any]) -> str:
    """From the contents of metrics.json: an evaluation, leaderboards, or both."""
    sections = []
    if "served" in results:
        models = results["models"]
        figures = [plots.accuracy(models), plots.exposure(models), plots.slices(models)]
        figures += plots.distributions(results["rating_models"])
        sections.append(("Results", list(tables.headline_tables(results)), figures))
        sections.append(("In detail", list(tables.detail_tables(results)), []))
    for task, board in results.get("comparison", {}).items():
        figures = [plots.accuracy(board["models"], "rmse" if task == "rating" else "ndcg@10")]
        figures += plots.distributions(board["models"])
        sections.append((f"Comparison of {task} models", [tables.leaderboard(board)], figures))
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["data_url"] = _data_url
    return environment.get_template("report.html").render(
        results=results, caveats=tables.caveats(results), sections=sections
    )


def _data_url(figure: Figure) -> str:
    image = io.BytesIO()
    with rc_context({"svg.hashsalt": "report"}):  # the same results give the same bytes
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
