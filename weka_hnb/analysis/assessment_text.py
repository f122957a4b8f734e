"""What ``evaluate`` found, as JSON and in plain words."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from weka_hnb.analysis.assessment import Assessment, Cutoff
from weka_hnb.analysis.cutoffs import CutoffGoal
from weka_hnb.analysis.drift import LARGE_FROM, STABLE_BELOW, DriftWatch, Stability
from weka_hnb.render.document import Document, Entry, Grid, Heading, Section, printable
from weka_hnb.scoring.model import TrainedModel, default_positive
from weka_hnb.scoring.profile import GAPS

RANKING, PROBABILITIES = "Does it put the right rows first?", "Can its probabilities be trusted?"
DECISIONS, SEGMENTS = "What would acting on it yield?", "Does it work in every segment?"
STABILITY = "Are the rows like those it was trained on?"
MISSING = "(missing)"
_MOST_CLASSES, _MOST_COLUMNS = 12, 15


@dataclass(frozen=True, eq=False, kw_only=True)
class Findings:
    model: TrainedModel
    source: str
    positive: int
    goal: CutoffGoal
    overall: Assessment
    by: str | None
    segments: dict[str | None, Assessment]  # None for the rows with a gap
    watch: DriftWatch
    warnings: list[str]

    @property
    def label(self) -> str:
        return self.model.schema.class_labels[self.positive]

    def least_stable(self) -> list[Stability]:
        """The columns with a warning, and then those with the highest index."""
        columns = sorted(self.watch.columns(), key=lambda c: (not c.warning, -(c.index or 0)))
        return columns[: max(_MOST_COLUMNS, sum(bool(each.warning) for each in columns))]

    def to_plain(self) -> dict[str, Any]:
        score = self.watch.score()
        segments = self.segments.items()
        return {
            "class": self.model.schema.class_name,
            "positive": self.label,
            **asdict(self.overall),
            "by": self.by,
            "segments": [{"segment": label, **asdict(each)} for label, each in segments],
            "stability": {
                "score": score and {"psi": score.index, "warning": score.warning},
                "columns": list(map(_plain_stability, self.watch.columns())),
            },
            "warnings": self.warnings,
        }


def _plain_stability(column: Stability) -> dict[str, Any]:
    return {
        "name": column.name,
        "psi": column.index,
        "missing": int(column.new[GAPS]),
        "training_missing_share": _share(column.training[GAPS], column.training.sum()),
        "unseen": column.unseen,
        "out_of_range": column.out_of_range,
        "warning": column.warning,
    }


def findings_document(findings: Findings) -> Document:
    model, overall = findings.model, findings.overall
    history, label = model.provenance, repr(findings.label)
    rows = f"{overall.rows:,} of {findings.source}"
    if overall.rows_with_class < overall.rows:
        known = f"{overall.rows_with_class:,}" if overall.rows_with_class else "none"
        rows += f", {known} of them with a class"
    if overall.rows_with_class:
        rate = overall.positives / overall.rows_with_class
        rows += f"; {overall.positives:,} ({rate:.1%}) are {label}"
    trained = f"trained on {history['rows']:,} rows of {history['source']}"
    facts = [
        ("TrainedModel", f"{model.learner.name}, {trained}, {history['trained'][:10]}"),
        ("Rows", rows),
    ]
    if overall.cutoff:
        other = f" --positive {label}" * (findings.positive != default_positive(model))
        threshold = threshold_text(overall.cutoff)
        facts.append(("Cut-off", f"apply it with rank --threshold {threshold}{other}"))
    sections = [
        _ranking(findings, label),
        *([_probabilities(findings, label)] if overall.rows_with_class else []),
        *([_decisions(findings, label)] if overall.confusion or overall.cutoff else []),
        *([_segments(findings, label)] if findings.segments else []),
        _stability(findings),
    ]
    title = printable(f"How well the model finds {model.schema.class_name} = {label}")
    warnings = [warning[0].upper() + warning[1:] + "." for warning in findings.warnings]
    return Document(title, facts, warnings, sections)


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _text(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _grid(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], note: str = ""
) -> Grid:
    """The first column names the rows. A column with no entries is left out."""
    rows = list(rows)
    kept = [at for at in range(len(headings)) if not at or any(row[at] for row in rows)]
    columns = [Heading(headings[at], "figure" if at else "name") for at in kept]
    return Grid(title, columns, [[Entry(row[at]) for at in kept] for row in rows], notes=[note])


def _interval(figures: Assessment) -> str:
    return "{:.3f} to {:.3f}".format(*figures.auc_interval) if figures.auc_interval else ""


def _ranking(findings: Findings, label: str) -> Section:
    overall, estimate = findings.overall, findings.model.estimate
    top = overall.gains[0]
    if overall.auc is None or overall.auc_interval is None:
        lack = f"The classes do not include both {label} and another"
        if not overall.rows_with_class:
            lack = f"No row has a known {findings.model.schema.class_name!r}"
        remarks = [
            f"{lack}, so this cannot be told yet. The model expects {overall.mean_probability:.1%} "
            f"of the rows to be {label}, and {top.mean_probability:.1%} of the top tenth."
        ]
    else:
        remarks = [
            f"The top {top.rows / overall.rows_with_class:.0%} of the rows hold "
            f"{top.cumulative_gain:.0%} of all {label}: a lift of {top.lift:.1f}.",
            f"AUC {overall.auc:.3f} (95% interval {_interval(overall)}): the chance that a row "
            f"that is {label} scores above one that is not. Guessing gives 0.5. "
            f"KS {overall.ks:.3f}, Gini {2 * overall.auc - 1:.3f}.",
        ]
        if estimate and estimate["positive"] == findings.label:
            verdict = _against_the_estimate(overall.auc, overall.auc_interval, estimate)
            remarks.append(f"The AUC is {verdict} the {estimate['auc']:.3f} estimated in training.")
    tenths = _grid(
        "By tenth of the rows, highest score first",
        [
            *("tenth", "rows", "from probability", "predicted", "observed", label),
            *("lift", "found so far", "lift so far"),
        ],
        (
            [
                *(str(at), f"{each.rows:,}", f"{each.least_probability:.4f}"),
                *(f"{each.mean_probability:.1%}", _text(each.rate, ".1%")),
                _text(each.positives, ",.1f").removesuffix(".0"),
                *(_text(each.lift, ".2f"), _text(each.cumulative_gain, ".1%")),
                _text(each.cumulative_lift, ".2f"),
            ]
            for at, each in enumerate(overall.gains, 1)
        ),
        f"Lift is the share of {label} over its share in all rows." if overall.positives else "",
    )
    return Section(RANKING, [tenths, *_each_class(overall)], remarks)


def _against_the_estimate(area: float, interval: Sequence[float], estimate: dict[str, Any]) -> str:
    low, high = estimate["auc_interval"]
    if area < estimate["auc"] - math.hypot(interval[1] - area, estimate["auc"] - low):
        return "clearly below"
    if area > estimate["auc"] + math.hypot(area - interval[0], high - estimate["auc"]):
        return "clearly above"
    return "in line with"


def _each_class(overall: Assessment) -> list[Grid]:
    if not overall.classes or len(overall.classes) <= 2:
        return []
    shown = sorted(overall.classes, key=lambda each: -each.rows)[:_MOST_CLASSES]
    rows = ([each.label, f"{each.rows:,}", _text(each.auc, ".3f")] for each in shown)
    note = "These are the largest; --json gives all." * (len(shown) < len(overall.classes))
    return [_grid("Each class against the rest", ["class", "rows", "AUC"], rows, note)]


def calibration_verdict(overall: Assessment) -> str | None:
    """How the probabilities miss the observed rates by more than chance, if they do."""
    tenths = [(t.rows, t.mean_probability, t.positives or 0.0) for t in overall.gains]
    # One is added to each variance, so that a single surprise among safe rows proves nothing.
    misses = [(found - rows * p, rows * p * (1 - p) + 1) for rows, p, found in tenths]
    total, variance = map(sum, zip(*misses, strict=True))
    expected = overall.mean_probability * overall.rows_with_class
    if abs(total) > max(3 * math.sqrt(variance), 0.05 * expected):
        return "too low" if total > 0 else "too high"
    # 29.6 is the chi-squared with ten degrees of freedom that chance exceeds once in 1,000.
    is_real = sum(miss**2 / spread for miss, spread in misses) > 29.6
    is_large = sum(abs(miss) for miss, _ in misses) > 0.1 * expected
    return "off in some tenths" if is_real and is_large else None


def _probabilities(findings: Findings, label: str) -> Section:
    overall, verdict = findings.overall, calibration_verdict(findings.overall)
    over = ", over all classes" * (len(findings.model.schema.class_labels) > 2)
    remarks = [
        f"The model expects {overall.mean_probability:.1%} of the rows to be {label}, and "
        f"{overall.positives / overall.rows_with_class:.1%} are. "
        + (
            f"Its probabilities are {verdict}, by more than chance explains."
            if verdict
            else "Tenth by tenth, these rows show no clear fault in its probabilities."
        ),
        f"Log loss {overall.log_loss:.4f}, Brier score {overall.brier:.4f}{over}; lower is better.",
    ]
    return Section(PROBABILITIES, [], remarks)


def threshold_text(cutoff: Cutoff) -> str:
    """Every digit, so that ``rank --threshold`` gets the very same number."""
    return repr(cutoff.threshold).removesuffix(".0")


def _money(amount: float | None) -> str:
    if amount is None:
        return ""
    return f"{amount:,.0f}" if amount >= 1000 else f"{amount:.4g}"


def _decisions(findings: Findings, label: str) -> Section:
    overall, cutoff = findings.overall, findings.overall.cutoff
    if cutoff is None:
        rule = "each row is given its likeliest class"
        remarks = [
            f"With no cut-off, {rule}, which is right for {overall.accuracy:.1%} of them. For a "
            "cut-off, give --cost-false-alarm and --cost-miss, or --capacity."
        ]
    else:
        rule = f"a row is predicted {label} from a probability of {threshold_text(cutoff)}"
        remarks = _cutoff_remarks(findings, cutoff, label)
    labels = findings.model.schema.class_labels
    if overall.confusion is None:
        return Section(DECISIONS, [], remarks)
    if len(labels) > _MOST_CLASSES:
        return Section(DECISIONS, [], [*remarks, "--json gives the confusion matrix."])
    rows = (
        [f"truly {own!r}", *(f"{count:,}" for count in counts)]
        for own, counts in zip(labels, overall.confusion, strict=True)
    )
    headings = ["", *(f"predicted {each!r}" for each in labels)]
    return Section(DECISIONS, [_grid("Confusion matrix", headings, rows, f"Here {rule}.")], remarks)


def _cutoff_remarks(findings: Findings, cutoff: Cutoff, label: str) -> list[str]:
    goal, overall, threshold = findings.goal, findings.overall, threshold_text(cutoff)
    most = goal.most_rows(overall.rows)
    aim = "as given" if cutoff.cost is None or goal.threshold is not None else "the cheapest"
    if most is not None:
        aim = f"{'the widest' if cutoff.cost is None else aim} within a capacity of {most:,} rows"
    opening = "The model expects that among them" if cutoff.expected else "Among them"
    if 0 < overall.rows_with_class < overall.rows:
        opening = "Among those with a class"
    found = _share(cutoff.caught, cutoff.caught + cutoff.missed)
    remarks = [
        f"Cut-off {threshold}, {aim}. It flags {cutoff.flagged:,} of {overall.rows:,} rows "
        f"({cutoff.flagged / overall.rows:.1%}). {opening} {cutoff.caught:,.0f} are {label} and "
        f"{cutoff.false_alarms:,.0f} are false alarms. It misses {cutoff.missed:,.0f}"
        + ("." if found is None else f", and so catches {found:.1%} of all {label}.")
    ]
    if goal.cost_false_alarm and goal.cost_miss:
        remarks.append(
            f"At {_money(goal.cost_false_alarm)} a false alarm and {_money(goal.cost_miss)} a "
            f"miss, the mistakes cost {_money(cutoff.cost)}, against "
            f"{_money(cutoff.cost_of_flagging_none)} for flagging no row and "
            f"{_money(cutoff.cost_of_flagging_all)} for flagging all."
        )
        if goal.threshold is None and not cutoff.expected:
            even = goal.cost_false_alarm / (goal.cost_false_alarm + goal.cost_miss)
            remarks.append(
                "The cut-off was chosen on these rows, so expect a slightly higher cost on others. "
                f"With perfect probabilities, flagging would pay from {even:.3g}."
            )
    return remarks


def _ranks_worse(segment: Assessment, overall: float | None) -> bool:
    """By three deviations, since among many segments one falls outside its interval by luck."""
    if overall is None or segment.auc is None or segment.auc_interval is None:
        return False
    return overall - segment.auc > max(0.02, 1.5 * (segment.auc_interval[1] - segment.auc))


def _segments(findings: Findings, label: str) -> Section:
    rows = [
        [
            MISSING if name is None else name,
            f"{each.rows:,}",
            f"{each.mean_probability:.1%}",
            _text(_share(each.positives, each.rows_with_class), ".1%"),
            *(_text(each.auc, ".3f"), _interval(each), _text(each.ks, ".3f")),
            *(_text(each.log_loss, ".4f"), _text(each.brier, ".4f")),
            _text(each.gains[0].lift, ".2f"),
            _text(each.cutoff.flagged / each.rows if each.cutoff else None, ".1%"),
        ]
        for name, each in findings.segments.items()
    ]
    headings = [
        *(findings.by or "", "rows", "predicted", "observed", "AUC", "95% interval", "KS"),
        *("log loss", "Brier", "top lift", "flagged"),
    ]
    note = f"Predicted and observed are shares of {label}. --json gives each segment in full."
    overall = findings.overall.auc
    faults: dict[str, list[str]] = {}
    for name, each in findings.segments.items():
        if _ranks_worse(each, overall):
            faults.setdefault("It ranks worse than overall", []).append(repr(name or MISSING))
        if each.rows_with_class and (verdict := calibration_verdict(each)):
            faults.setdefault(f"Its probabilities are {verdict}", []).append(repr(name or MISSING))
    remarks = [f"{fault} in {', '.join(names)}." for fault, names in faults.items()]
    if overall and not remarks:
        remarks = ["No segment is clearly served worse than the rest."]
    return Section(SEGMENTS, [_grid(f"By {findings.by}", headings, rows, note)], remarks)


def _stability(findings: Findings) -> Section:
    watch, shown = findings.watch, findings.least_stable()
    score, columns = watch.score(), watch.columns()
    shifted = [repr(each.name) for each in shown if each.warning]
    if score and score.warning:
        shifted.append("the score")
    remarks = ["No column has shifted by enough to matter, beyond what chance explains."]
    if shifted:
        remarks = [f"Shifted since training: {', '.join(shifted)}."]
    if score and score.index is not None:
        remarks.append(f"The stability index of the score is {score.index:.3f}.")
    if watch.profile.lacks:
        remarks.append(f"The model has no training profile, so {watch.profile.lacks} go unchecked.")
    rows = (
        [
            *(each.name, _text(each.index, ".3f")),
            f"{each.new[GAPS] / findings.overall.rows:.1%}",
            _text(_share(each.training[GAPS], each.training.sum()), ".1%"),
            *(_text(count or None, ",") for count in (each.unseen, each.out_of_range)),
            "yes" if each.warning else "",
        ]
        for each in shown
    )
    headings = [
        *("column", "stability index", "missing", "in training"),
        *("unseen labels", "out of range", "shifted"),
    ]
    note = (
        f"An index below {STABLE_BELOW} is stable, and from {LARGE_FROM} a large shift, but a "
        "small batch has a high one by chance."
    )
    if len(shown) < len(columns):
        note += f" The other {len(columns) - len(shown):,} columns have lower ones."
    return Section(STABILITY, [_grid("Columns, least stable first", headings, rows, note)], remarks)
