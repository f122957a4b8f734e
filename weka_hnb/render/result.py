"""What every result can do: print, show in a notebook, and save itself without losing an input."""

import importlib.util
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import write_text
from weka_hnb.core.notices import argument, checked
from weka_hnb.io.outputs import PAGE, check_output
from weka_hnb.render.document import Document

PathLike = str | os.PathLike[str]
Library = Literal["pandas", "polars"]


class Result(ABC):
    warnings: list[str]
    _inputs: tuple[Path, ...] = ()  # the files that it was made from

    @abstractmethod
    def _document(self) -> Document: ...

    def __str__(self) -> str:
        from weka_hnb.render.terminal import to_text

        return to_text(self._document())  # without the warnings, which were shown as they arose

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from weka_hnb.render.webpage import to_notebook

        return to_notebook(self._with_warnings())

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write a self-contained page with plots. Its name ends in ``.html``.

        Only an earlier page is replaced, unless ``force`` is given.
        """
        from weka_hnb.render.webpage import to_page

        check_page(path, self._inputs, force)
        write_text(Path(path), to_page(self._with_warnings()))

    def _with_warnings(self) -> Document:
        return replace(self._document(), warnings=self.warnings)

    def _delivered(self, inputs: tuple[Path, ...], output: PathLike | None, force: bool) -> Self:
        """The result of a call that read ``inputs``, saved if the call named an ``output``."""
        self._inputs = inputs
        if output is not None:
            self.save(output, force=force)
        return self


def frame_of(columns: Mapping[str, Any], library: Library | None) -> Any:
    return importlib.import_module(chosen_library(library)).DataFrame(columns)


def chosen_library(library: Library | None) -> Library:
    """By default pandas if that is installed, and else polars."""
    has_pandas = importlib.util.find_spec("pandas") is not None
    if checked("library", library, Library | None) == "pandas" and not has_pandas:
        raise InputError(f"install pandas, or give {argument('library', 'polars')}")
    return library or ("pandas" if has_pandas else "polars")


def files_among(*sources: Any) -> tuple[Path, ...]:
    return tuple(Path(each) for each in sources if isinstance(each, str | os.PathLike))


def check_page(output: PathLike | None, inputs: tuple[Path, ...], force: bool) -> None:
    if output is not None and Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: this result is written as a page; end the name in .html")
    check_output(output, PAGE, inputs, force)
