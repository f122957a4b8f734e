"""What ``evaluate`` found, in plain words."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from weka_hnb.analyst.assessment import (
    RATES,
    Assessment,
    Challenge,
    Cutoff,
    Disparity,
    Segments,
    share_of,
)
from weka_hnb.analyst.cutoffs import CutoffGoal
from weka_hnb.analyst.drift import LARGE_FROM, STABLE_BELOW, DriftWatch
from weka_hnb.render.document import Grid, KeyFigure, Section, formatted, plain_grid
from weka_hnb.scoring.card import card_of
from weka_hnb.scoring.model import TrainedModel, default_positive

RANKING, PROBABILITIES = "Does it put the right rows first?", "Can its probabilities be trusted?"
DECISIONS, SEGMENTS = "What would acting on it yield?", "Does it work in every segment?"
STABILITY = "Are the rows like those it was trained on?"
FAIRNESS = "Does the cut-off treat the segments alike?"
AGAINST = "Is it better than the other score?"
MISSING = "(missing)"
_MOST_CLASSES, _MOST_COLUMNS = 12, 15
_CLOSE_AUC = 0.03


def facts(
    overall: Assessment, model: TrainedModel, source: str, weight: str | None
) -> Iterator[tuple[str, str]]:
    label = repr(overall.positive)
    rows = f"{overall.rows:,} of {source}"
    if overall.rows_with_class < overall.rows:
        known = f"{overall.rows_with_class:,}" if overall.rows_with_class else "none"
        rows += f", {known} of them with a class"
    if overall.weight != overall.rows:
        rows += f", which count as {_amount(overall.weight)}"
    if overall.rows_with_class:
        rows += f"; {_amount(overall.positives)} ({overall.observed_rate:.1%}) are {label}"
    yield "Rows", rows
    if weight:
        rule = "every count below is weighted, and an interval takes each row as one draw"
        yield "Weights", f"{weight}; {rule}"
    if overall.cutoff:
        use = f"apply it with rank --threshold {threshold_text(overall.cutoff)}"
        if overall.positive != model.schema.class_labels[default_positive(model)]:
            use += f" --positive {label}"
        yield "Cut-off", use


def origin(model: TrainedModel) -> str:
    history = model.provenance
    trained = f"trained on {history['rows']:,} rows of {history['source']}"
    card = card_of(model, default_positive(model))
    kind = f"card of {len(card.lines)} lines" if card else model.learner.name
    return f"{kind}, {trained}, {history['trained'][:10]}"


def key_figures(overall: Assessment, model: TrainedModel, watch: DriftWatch) -> Iterator[KeyFigure]:
    label, top = repr(overall.positive), overall.gains[0]
    if overall.auc is not None and overall.auc_interval:
        share = top.rows / overall.weight_with_class
        meaning = f"of all {label} are in the {share:.0%} of rows that score highest"
        yield KeyFigure(f"{top.cumulative_gain:.0%}", meaning)
        low, high = overall.auc_interval
        meaning = f"AUC, likely {low:.2f} to {high:.2f}; guessing gives 0.5, and perfect is 1"
        yield KeyFigure(f"{overall.auc:.2f}", meaning, is_bad=low <= 0.5)
    expected = f"{overall.mean_probability:.1%}"
    if overall.rows_with_class:
        meaning = f"are {label}, where the model expects {expected}"
        yield KeyFigure(f"{overall.observed_rate:.1%}", meaning, bool(calibration_verdict(overall)))
    else:
        positive = model.schema.class_labels.index(overall.positive)
        trained = model.class_weights[positive] / model.class_weights.sum()
        yield KeyFigure(expected, f"are expected to be {label}, against {trained:.1%} in training")
    if overall.cutoff:
        meaning = f"rows are flagged at {_cutoff_name(overall.cutoff)}"
        yield KeyFigure(_amount(overall.cutoff.flagged), meaning)
    columns = watch.columns()
    shifted = sum(bool(each.warning) for each in columns)
    meaning = "columns have shifted since training"
    yield KeyFigure(f"{shifted} of {len(columns):,}", meaning, is_bad=shifted > 0)


def _amount(rows: float) -> str:
    """A number of rows, which weights may have made a small fraction."""
    return f"{rows:,.0f}" if rows >= 10 or rows % 1 == 0 else f"{rows:.3g}"


def _interval(figures: Assessment) -> str:
    return "{:.3f} to {:.3f}".format(*figures.auc_interval) if figures.auc_interval else ""


def ranking(overall: Assessment, model: TrainedModel) -> Section:
    label, top, estimate = repr(overall.positive), overall.gains[0], model.estimate
    if overall.auc is None or overall.auc_interval is None:
        lack = f"The classes do not include both {label} and another"
        if not overall.rows_with_class:
            lack = f"No row has a known {model.schema.class_name!r}"
        remarks = [
            f"{lack}, so this cannot be told yet. The model expects {overall.mean_probability:.1%} "
            f"of the rows to be {label}, and {top.mean_probability:.1%} of the top tenth."
        ]
    else:
        remarks = [
            f"The top {top.rows / overall.weight_with_class:.0%} of the rows hold "
            f"{top.cumulative_gain:.0%} of all {label}: a lift of {top.lift:.1f}.",
            f"AUC {overall.auc:.3f} (95% interval {_interval(overall)}): the chance that a row "
            f"that is {label} scores above one that is not. Guessing gives 0.5. "
            f"KS {overall.ks:.3f}, Gini {2 * overall.auc - 1:.3f}.",
        ]
        if estimate and estimate["positive"] == overall.positive:
            remarks.append(_against_the_estimate(overall.auc, overall.auc_interval, estimate))
    unit = "band of points" if overall.bands else "tenth of the rows"
    stretches = plain_grid(
        f"By {unit}, likeliest {label} first",
        [
            *(
                "points" if overall.bands else "tenth",
                "rows",
                "from probability",
                "predicted",
                "observed",
                label,
            ),
            *("lift", "found so far", "lift so far"),
        ],
        (
            [
                *("{} to {}".format(*each.points) if each.points else str(at), _amount(each.rows)),
                *(f"{each.least_probability:.4f}", f"{each.mean_probability:.1%}"),
                formatted(each.rate, ".1%"),
                formatted(each.positives, ",.1f").removesuffix(".0"),
                *(formatted(each.lift, ".2f"), formatted(each.cumulative_gain, ".1%")),
                formatted(each.cumulative_lift, ".2f"),
            ]
            for at, each in enumerate(overall.bands or overall.gains, 1)
        ),
        f"Lift is the share of {label} over its share in all rows." if overall.positives else "",
    )
    return Section(RANKING, [stretches, *_each_class(overall)], remarks)


def _against_the_estimate(area: float, interval: Sequence[float], estimate: dict[str, Any]) -> str:
    low, high = estimate["auc_interval"]
    lead = area - estimate["auc"]
    side = "above" if area > estimate["auc"] else "below"
    if lead > 0:
        by_chance = math.hypot(area - interval[0], high - estimate["auc"])
    else:
        by_chance = math.hypot(interval[1] - area, estimate["auc"] - low)
    estimated = f"the {estimate['auc']:.3f} estimated in training"
    if abs(lead) > by_chance:
        return f"The AUC is clearly {side} {estimated}."
    if abs(lead) <= _CLOSE_AUC:
        return f"The AUC is in line with {estimated}."
    return f"The AUC is {abs(lead):.2f} {side} {estimated}, but the rows are too few to be sure."


def _each_class(overall: Assessment) -> list[Grid]:
    if not overall.classes or len(overall.classes) <= 2:
        return []
    shown = sorted(overall.classes, key=lambda each: -each.rows)[:_MOST_CLASSES]
    rows = (
        [
            *(each.label, _amount(each.rows), formatted(each.auc, ".3f")),
            *(formatted(each.precision, ".1%"), formatted(each.recall, ".1%")),
        ]
        for each in shown
    )
    headings = ["class", "rows", "AUC", "precision", "recall"]
    note = "These are the largest; the JSON has all." if len(shown) < len(overall.classes) else ""
    return [plain_grid("Each class against the rest", headings, rows, note)]


def calibration_verdict(overall: Assessment) -> str | None:
    """How the probabilities miss the observed rates by more than chance, if they do."""
    misses = []
    for tenth in overall.gains:
        chance, a_draw = tenth.mean_probability, tenth.rows / tenth.effective_rows
        # One draw is added to each variance, so that one surprise among safe rows proves nothing.
        spread = a_draw * tenth.rows * chance * (1 - chance) + a_draw**2
        misses.append(((tenth.positives or 0.0) - tenth.rows * chance, spread))
    total, variance = map(sum, zip(*misses, strict=True))
    expected = overall.mean_probability * overall.weight_with_class
    if abs(total) > max(3 * math.sqrt(variance), 0.05 * expected):
        return "too low" if total > 0 else "too high"
    # 29.6 is the chi-squared with ten degrees of freedom that chance exceeds once in 1,000.
    is_real = sum(miss**2 / spread for miss, spread in misses) > 29.6
    is_large = sum(abs(miss) for miss, _ in misses) > 0.1 * expected
    return "off in some tenths" if is_real and is_large else None


def calibration(overall: Assessment) -> Section:
    label = repr(overall.positive)
    verdict = calibration_verdict(overall)
    over = ", over all classes" if len(overall.classes or ()) > 2 else ""
    remarks = [
        f"The model expects {overall.mean_probability:.1%} of the rows to be {label}, and "
        f"{overall.observed_rate:.1%} are. "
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


def _cutoff_name(cutoff: Cutoff) -> str:
    if cutoff.points is None:
        return f"a probability of {threshold_text(cutoff)} or more"
    return f"{cutoff.points} points or {'more' if cutoff.higher_is_flagged else 'fewer'}"


def _money(amount: float | None) -> str:
    if amount is None:
        return ""
    return f"{amount:,.0f}" if amount >= 1000 else f"{amount:.4g}"


def decisions(overall: Assessment, goal: CutoffGoal) -> Section:
    label, cutoff = repr(overall.positive), overall.cutoff
    if cutoff is None:
        rule = "each row is given its likeliest class"
        remarks = [
            f"With no cut-off, {rule}, which is right for {overall.accuracy:.1%} of them. For a "
            "cut-off, give a capacity, or the costs of a false alarm and of a miss."
        ]
    else:
        rule = f"a row is predicted {label} at {_cutoff_name(cutoff)}"
        remarks = _cutoff_remarks(overall, goal, cutoff)
    labels = [each.label for each in overall.classes or ()]
    if overall.confusion is None:
        return Section(DECISIONS, [], remarks)
    if len(labels) > _MOST_CLASSES:
        return Section(DECISIONS, [], [*remarks, "The JSON has the confusion matrix."])
    rows = (
        [f"truly {own!r}", *map(_amount, counts)]
        for own, counts in zip(labels, overall.confusion, strict=True)
    )
    headings = ["", *(f"predicted {each!r}" for each in labels)]
    return Section(
        DECISIONS, [plain_grid("Confusion matrix", headings, rows, f"Here {rule}.")], remarks
    )


def _cutoff_remarks(overall: Assessment, goal: CutoffGoal, cutoff: Cutoff) -> list[str]:
    label = repr(overall.positive)
    threshold = threshold_text(cutoff) if cutoff.points is None else _cutoff_name(cutoff)
    most = goal.most_rows(overall.weight)
    aim = "as given" if cutoff.cost is None or goal.threshold is not None else "the cheapest"
    if most is not None:
        aim = "the widest" if cutoff.cost is None else aim
        aim += f" within a capacity of {_amount(most)} rows"
    opening = "The model expects that among them" if cutoff.expected else "Among them"
    if 0 < overall.rows_with_class < overall.rows:
        opening = "Among those with a class"
    found = share_of(cutoff.caught, cutoff.caught + cutoff.missed)
    remarks = [
        f"Cut-off {threshold}, {aim}. It flags {_amount(cutoff.flagged)} of "
        f"{_amount(overall.weight)} rows ({cutoff.flagged / overall.weight:.1%}). {opening} "
        f"{_amount(cutoff.caught)} are {label} and {_amount(cutoff.false_alarms)} are false "
        f"alarms. It misses {_amount(cutoff.missed)}"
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


def by_segment(overall: Assessment, by: str, segments: Segments) -> Section:
    label = repr(overall.positive)
    rows = [
        [
            name or MISSING,
            f"{each.rows:,}",
            f"{each.mean_probability:.1%}",
            formatted(each.observed_rate, ".1%"),
            *(formatted(each.auc, ".3f"), _interval(each), formatted(each.log_loss, ".4f")),
            formatted(each.cutoff.flagged / each.weight if each.cutoff else None, ".1%"),
        ]
        for name, each in segments.items()
    ]
    headings = [by, "rows", "predicted", "observed", "AUC", "95% interval", "log loss", "flagged"]
    note = f"Predicted and observed are shares of {label}. The JSON has each segment in full."
    faults: dict[str, list[str]] = {}
    for name, each in segments.items():
        if _ranks_worse(each, overall.auc):
            faults.setdefault("It ranks worse than overall", []).append(repr(name or MISSING))
        if each.rows_with_class and (verdict := calibration_verdict(each)):
            faults.setdefault(f"Its probabilities are {verdict}", []).append(repr(name or MISSING))
    remarks = [f"{fault} in {', '.join(names)}." for fault, names in faults.items()]
    if overall.auc and not remarks:
        remarks = ["No segment is clearly served worse than the rest."]
    return Section(SEGMENTS, [plain_grid(f"By {by}", headings, rows, note)], remarks)


def fairness(label: str, by: str, every: Segments, gaps: dict[str, Disparity]) -> Section:
    segments = {name or MISSING: each for name, each in every.items()}
    titles = [name.replace("_", " ") for name in RATES]

    def with_interval(figures: Assessment, name: str) -> str:
        if (rate := figures.rates.get(name)) is None:
            return ""
        low, high = rate.interval
        return f"{rate.value:.1%} ({100 * low:.1f} to {100 * high:.1f})"

    rates = plain_grid(
        "Rates at the cut-off, with 95% intervals",
        [by, *titles],
        ([name, *(with_interval(each, rate) for rate in RATES)] for name, each in segments.items()),
        f"The selection rate is the share flagged: the true positive rate that among {label!r}, "
        f"and the false positive rate that among the others. Precision is the share of {label!r} "
        "among the flagged. A real difference allows for every pair of segments and every rate.",
    )
    remarks = [
        f"The {name.replace('_', ' ')} in {gap.lower or MISSING!r} is {gap.ratio:.2f} times that "
        f"in {gap.higher or MISSING!r}"
        + (": a real difference." if gap.is_real else ", which may be chance.")
        for name, gap in sorted(gaps.items(), key=lambda each: not each[1].is_real)
    ]
    return Section(FAIRNESS, [rates], remarks)


def against(overall: Assessment, other: Challenge) -> Section:
    label = repr(overall.positive)
    remarks = [f"The AUCs cannot be compared without both {label} and another class."]
    if other.auc is not None and other.auc_difference is not None and other.auc_difference_interval:
        low, high = other.auc_difference_interval
        verdict = "The difference may be chance."
        if low > 0 or high < 0:
            verdict = f"{'This model' if low > 0 else 'The other'} ranks better."
        # The verdict turns on the signs, so a bound keeps its own even where it rounds to 0.
        remarks = [
            f"AUC {other.auc + other.auc_difference:.3f} against {other.auc:.3f}: a difference of "
            f"{other.auc_difference:+.4f} (95% interval {low:+.4f} to {high:+.4f}, by DeLong's "
            f"paired test). {verdict}"
        ]
    if other.swaps is None:
        return Section(AGAINST, [], [*remarks, "With a cut-off, the rows that swap are shown."])
    names = {
        "both": "both",
        "only_this": "this model alone (swapped in)",
        "only_other": "the other alone (swapped out)",
        "neither": "neither",
    }
    rows = []
    for key, swap in other.swaps.items():
        positives = "" if swap.rate is None else _amount(swap.positives)
        examples = ", ".join(map(str, swap.first_rows)) if key.startswith("only") else ""
        rows.append(
            [names[key], _amount(swap.rows), positives, formatted(swap.rate, ".1%"), examples]
        )
    note = f"The other's cut-off is {other.threshold!r}: it flags as many rows, but for ties."
    headings = ["flagged by", "rows", label, "observed", "first rows"]
    return Section(
        AGAINST, [plain_grid("Who is swapped in and out", headings, rows, note)], remarks
    )


def stability(watch: DriftWatch, rows: int) -> Section:
    score, columns = watch.score(), watch.columns()
    columns.sort(key=lambda each: (not each.warning, -(each.psi or 0)))
    shown = columns[: max(_MOST_COLUMNS, sum(bool(each.warning) for each in columns))]
    shifted = [repr(each.name) for each in shown if each.warning]
    if score and score.warning:
        shifted.append("the score")
    remarks = ["No column has shifted by enough to matter, beyond what chance explains."]
    if shifted:
        remarks = [f"Shifted since training: {', '.join(shifted)}."]
    if score and score.psi is not None:
        remarks.append(f"The stability index of the score is {score.psi:.3f}.")
    if watch.profile.lacks:
        remarks.append(f"The model has no training profile, so {watch.profile.lacks} go unchecked.")
    lines = (
        [
            *(each.name, formatted(each.psi, ".3f")),
            f"{each.missing / rows:.1%}",
            formatted(each.training_missing_share, ".1%"),
            *(formatted(count or None, ",") for count in (each.unseen, each.out_of_range)),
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
    return Section(
        STABILITY, [plain_grid("Columns, least stable first", headings, lines, note)], remarks
    )
