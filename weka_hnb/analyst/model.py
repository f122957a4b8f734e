"""The one object that a program holds. Each of its methods is also a command."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, checked, gathered_warnings, not_none
from weka_hnb.io.formats import ReadOptions, path_of
from weka_hnb.io.outputs import MODEL, check_output
from weka_hnb.render.document import Document
from weka_hnb.render.result import (
    Library,
    PathLike,
    Result,
    check_page,
    files_among,
    frame_of,
)
from weka_hnb.scoring.file import read_model, write_model
from weka_hnb.scoring.listing import listing
from weka_hnb.scoring.model import TrainedModel, default_positive, positive_class
from weka_hnb.scoring.worst import with_unknown_as_worst

if TYPE_CHECKING:
    from weka_hnb.analyst.evaluate import Evaluation
    from weka_hnb.analyst.explain import Explanation
    from weka_hnb.analyst.rank import Ranking

Unknown = Literal["worst"] | None


class Model(Result):
    """A trained model: from ``train``, from ``Model.load``, or an estimator's ``model_``.

    ``data`` is a file, a folder of the parts of one table, a pandas or polars frame, or a list of
    dicts. Every other argument is the flag of the same name in the command of the same name.

    Attributes
    ----------
    warnings
        Those that training gave. They are not saved with the model.
    """

    def __init__(self, trained: TrainedModel, warnings: Iterable[str] = ()) -> None:
        self._trained = trained
        self.warnings = list(warnings)

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        """Open a model file of this or any earlier release. No code in it is run."""
        model = cls(read_model(Path(path)))
        model._inputs = files_among(path)
        return model

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the model file. Only an earlier model is replaced, unless ``force`` is given.

        For the model's page, use ``explain().save``.
        """
        check_output(path, MODEL, force=force)
        write_model(self._trained, Path(path))

    @property
    def columns(self) -> list[str]:
        """The predictors, which new rows must have."""
        return list(self._trained.schema.names)

    @property
    def classes(self) -> list[str]:
        """The labels of the class."""
        return list(self._trained.schema.class_labels)

    @property
    def positive(self) -> str:
        """The class that rows are ranked by, unless a call names another."""
        return self.classes[default_positive(self._trained)]

    @property
    def estimate(self) -> dict[str, Any] | None:
        """The quality that ``train`` estimated, with keys such as ``auc`` and ``auc_interval``."""
        return self._trained.estimate and dict(self._trained.estimate)

    def tables(self, positive: Any = None, library: Library | None = None) -> Any:
        """Every cell of every table as a data frame, with its effect on the log-odds."""
        return frame_of(listing(self._trained, self._place(positive)), library)

    def rank(
        self,
        data: Any,
        *,
        positive: Any = None,
        top: int | None = None,
        threshold: float | None = None,
        reasons: Literal["both", "for"] = "both",
        unknown: Unknown = None,
        output: PathLike | None = None,
        force: bool = False,
        encoding: str | None = None,
        no_header: bool = False,
        sheet: str | None = None,
    ) -> "Ranking":
        """Put new rows in order of their odds, with reasons."""
        from weka_hnb.analyst.rank import check_ranking_output, rank

        inputs = self._inputs + files_among(data)
        if output is not None:
            check_ranking_output(Path(output), inputs, force)
        ranking = rank(
            self._scoring(unknown, positive),
            data,
            ReadOptions(encoding=encoding, no_header=no_header, sheet=sheet),
            positive=self._chosen(positive),
            top=checked("top", top, int | None, least=1),
            threshold=checked("threshold", threshold, float | None, least=0, most=1),
            only_for=checked("reasons", reasons, Literal["both", "for"]) == "for",
            output=None if output is None else Path(output),
        )
        return ranking._delivered(inputs, output, force)

    def evaluate(
        self,
        data: Any,
        *,
        positive: Any = None,
        by: str | None = None,
        weight: str | None = None,
        against: "Model | PathLike | None" = None,
        against_column: str | None = None,
        cost_false_alarm: float | None = None,
        cost_miss: float | None = None,
        capacity: int | str | None = None,
        points: int | None = None,
        threshold: float | None = None,
        unknown: Unknown = None,
        output: PathLike | None = None,
        force: bool = False,
        encoding: str | None = None,
        no_header: bool = False,
        sheet: str | None = None,
    ) -> "Evaluation":
        """Judge the model on rows that it has not seen, choose a cut-off, and check for drift.

        ``capacity`` is a number of rows, or a share such as ``"10%"``.
        """
        from weka_hnb.analyst.cutoffs import CutoffGoal
        from weka_hnb.analyst.evaluate import evaluate

        goal = CutoffGoal.of(cost_false_alarm, cost_miss, capacity, threshold, points)
        if against is not None and against_column is not None:
            raise InputError(
                f"give {argument('against')} or {argument('against_column')}, not both"
            )
        other: Any = Model.load(path) if (path := path_of(against)) else against
        if not isinstance(other, Model | None):
            raise InputError(f"{argument('against')} must be a Model, or the name of its file")
        inputs = self._inputs + files_among(data) + (other._inputs if other else ())
        check_page(output, inputs, force)
        evaluation = evaluate(
            self._scoring(unknown, positive),
            data,
            ReadOptions(encoding=encoding, no_header=no_header, sheet=sheet),
            positive=self._chosen(positive),
            goal=goal,
            by=by,
            weight=weight,
            against=other._trained if other else None,
            against_column=against_column,
        )
        return evaluation._delivered(inputs, output, force)

    def explain(
        self,
        data: Any = None,
        *,
        positive: Any = None,
        top: int | None = None,
        row: int | Iterable[int] = (),
        where: Mapping[str, Any] | str | Iterable[str] = (),
        unknown: Unknown = None,
        output: PathLike | None = None,
        force: bool = False,
        encoding: str | None = None,
        no_header: bool = False,
        sheet: str | None = None,
    ) -> "Explanation":
        """Say what the model has learned or, with ``data``, why each row scored as it did.

        ``row`` counts from 1. ``where`` is like ``{"customer": 1042}`` or ``"customer=1042"``.
        """
        from weka_hnb.analyst.explain import Explanation, explain_rows

        reading = ReadOptions(encoding=encoding, no_header=no_header, sheet=sheet)
        rows = row if isinstance(row, Iterable) else [row]
        numbers = [checked("row", number, int, least=1) for number in rows]
        inputs = self._inputs + files_among(data)
        check_page(output, inputs, force)
        trained = self._scoring(unknown, positive)
        if data is not None:
            top = checked("top", top, int | None, least=1)
            explanation = explain_rows(
                trained, data, reading, self._chosen(positive), top, numbers, where
            )
        elif top or numbers or where or reading != ReadOptions():
            choices = ", ".join(map(argument, ("top", "row", "where")))
            raise InputError(f"{choices} and the options for reading apply to rows; give some")
        else:
            explanation = Explanation(trained, self._chosen(positive))
        return explanation._delivered(inputs, output, force)

    def recalibrate(
        self,
        data: Any,
        *,
        positive: Any = None,
        weight: str | None = None,
        output: PathLike | None = None,
        force: bool = False,
        encoding: str | None = None,
        no_header: bool = False,
        sheet: str | None = None,
    ) -> "Model":
        """A new model, whose probabilities fit these rows. The order of any rows stays the same.

        A card keeps its points, and gets new base odds and points to double. With more than two
        classes, only the base rate of ``positive`` changes.
        """
        from weka_hnb.analyst.recalibrate import recalibrate

        inputs = self._inputs + files_among(data)
        check_output(output, MODEL, inputs, force)
        reading = ReadOptions(encoding=encoding, no_header=no_header, sheet=sheet)
        with gathered_warnings() as warnings:
            trained = recalibrate(self._trained, data, reading, self._chosen(positive), weight)
        return Model(trained, warnings)._delivered(inputs, output, force)

    def to_sql(
        self,
        sql: str,
        table: str,
        *,
        positive: Any = None,
        unknown: Unknown = None,
        reasons: Any = None,
    ) -> str:
        """One SELECT that scores ``table``. ``sql`` is sqlite, duckdb or postgresql."""
        from weka_hnb.analyst.export.sql import query

        return query(self._scoring(unknown, positive), self._chosen(positive), sql, table, reasons)

    def export(
        self,
        output: PathLike,
        *,
        positive: Any = None,
        unknown: Unknown = None,
        force: bool = False,
        **options: Any,
    ) -> None:
        """Write the model for another system. The end of the name picks the format."""
        from weka_hnb.analyst.export.formats import export

        trained = self._scoring(unknown, positive)
        export(
            trained, self._chosen(positive), Path(output), self._inputs, force, not_none(options)
        )

    def __str__(self) -> str:
        from weka_hnb.analyst.summary import brief_document
        from weka_hnb.render.terminal import to_text

        return to_text(brief_document(self._trained))

    def _document(self) -> Document:
        from weka_hnb.analyst.summary import model_document

        document = model_document(self._trained, default_positive(self._trained))
        return replace(document, illustrate=tuple)  # the plots take seconds; explain() has them

    def _scoring(self, unknown: Unknown, positive: Any) -> TrainedModel:
        if checked("unknown", unknown, Unknown) is None:
            return self._trained
        return with_unknown_as_worst(self._trained, self._place(positive))

    def _place(self, positive: Any) -> int:
        """As ``_chosen``, but with no note on the default."""
        return self._chosen(self.positive if positive is None else positive)

    def _chosen(self, positive: Any) -> int:
        """A frame's classes may be numbers or truths, and a model knows them as text."""
        return positive_class(self._trained, None if positive is None else str(positive))
