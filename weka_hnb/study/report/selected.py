"""What a study's selectors kept, and how well each classifier did with it."""

import re
from collections import Counter, defaultdict
from itertools import chain

import polars as pl

from weka_hnb.render.document import Grid, Heading, grid
from weka_hnb.selection.stability import stability
from weka_hnb.study.frame import PLACE
from weka_hnb.study.report.grids import noted
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.wording import DATASET, LEARNER, absent, crossed_means, title_by

_SIZE = re.compile(r"select_((?:top|threshold)=[^,\s]+)")
_MOST_NAMED = 10


def selected_table(scores: Scores) -> pl.DataFrame:
    """The rows of ``selected.csv``."""
    folds = scores.folds.filter(pl.col("selected").list.len() > 0)
    ranks = pl.int_ranges(1, pl.col("selected").list.len() + 1)
    return folds.select(*PLACE, rank=ranks, column="selected").explode("rank", "column")


def selector_table(scores: Scores) -> Grid | None:
    """Selectors against classifiers."""
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for learner in map(scores.summaries.__getitem__, scores.learners):
        if learner.select:
            base = scores.labels.get(learner.base, learner.base)
            if learner.base in scores.learners:
                rows["all columns"][base] = learner.base
            selector = ", ".join([learner.select, *_SIZE.findall(learner.typed or learner.name)])
            rows[selector][base] = learner.name
    classifiers = {base: base for learners in rows.values() for base in learners}
    title = title_by(scores, "selector and classifier")
    return crossed_means(scores, title, Heading("selector", "name"), rows, classifiers)


def kept_table(scores: Scores) -> Grid | None:
    rows = []
    for (name, learner), subsets in noted(scores, "selected").items():
        offered = scores.datasets[name].attributes - len(scores.datasets[name].removed)
        times = Counter(chain(*subsets))
        most = (f"{c} ({count / len(subsets):.0%})" for c, count in times.most_common(_MOST_NAMED))
        kept = f"{times.total() / len(subsets):.1f}"
        index = f"{stability(subsets, offered):z.2f}" if len(subsets) > 1 else absent("none")
        rows.append([name, scores.labels[learner], str(offered), kept, index, ", ".join(most)])
    return grid(
        "Columns kept",
        [DATASET, LEARNER, "offered", "kept", "stability", Heading("kept most often", "prose")],
        rows,
        "Each training fold selects for itself; kept is the mean over the folds. Stability is "
        "Nogueira's index: 1 if all folds keep the same columns, and about 0 for a random choice. "
        "Training folds overlap, so even a choice among noise is above 0.",
    )
