"""A MkDocs hook: completes the reference page from the --help texts and the docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import click

import weka_hnb
from weka_hnb import extend
from weka_hnb.analyst.evaluate import Evaluation
from weka_hnb.analyst.explain import Explanation
from weka_hnb.analyst.rank import Ranking
from weka_hnb.cli import main
from weka_hnb.selection.result import Selection
from weka_hnb.study.report.comparison import Comparison


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    if page.file.src_uri != "reference.md":
        return markdown
    return "\n\n".join([markdown, *_commands(), *_names()])


def _commands(group: click.Group = main, name: str = "weka-hnb") -> Iterator[str]:
    for word in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), word)
        if isinstance(command, click.Group):
            yield from _commands(command, f"{name} {word}")
        elif command and not command.hidden:
            context = click.Context(command, info_name=f"{name} {word}", terminal_width=96)
            yield f"## {context.info_name.partition(' ')[2]}"
            yield f"```text\n{command.get_help(context)}\n```"


def _names() -> Iterator[str]:
    public = {name: getattr(weka_hnb, name) for name in weka_hnb.__all__ if name[0] != "_"}
    estimators = {name: item for name, item in public.items() if hasattr(item, "fit")}
    others = {name: item for name, item in public.items() if name not in estimators}
    for name, item in others.items():
        yield from _described(name, item)
    for result in (Ranking, Evaluation, Explanation, Selection, Comparison):
        yield from _described(result.__name__, result, with_call=False)
    for name, item in estimators.items():
        yield from _described(name, item, with_members=False)

    yield "## The estimators' methods"
    owners: dict[tuple[str, Any], list[str]] = {}
    for name, item in estimators.items():
        for member in _members(item, "weka_hnb"):
            owners.setdefault(member, []).append(name)
    for (name, member), names in sorted(owners.items(), key=lambda pair: pair[0][0]):
        yield from _described(name, member, level=3)
        if len(names) < len(estimators):
            yield f"Of {', '.join(names)}."
    for name in extend.__all__:
        yield from _described(f"extend.{name}", getattr(extend, name))


def _described(
    name: str, item: Any, level: int = 2, with_call: bool = True, with_members: bool = True
) -> Iterator[str]:
    yield f"{'#' * level} {_plain(name)}"
    if with_call and callable(item) and item is not weka_hnb.InputError:
        yield f"```python\n{_call(name, item)}\n```"
    yield from _paragraphs(inspect.getdoc(item) or "")
    if with_members and inspect.isclass(item):
        for member_name, member in _members(item, item.__module__):
            yield from _described(member_name, member, level + 1)


def _members(owner: type, module: str) -> list[tuple[str, Any]]:
    """The public methods and properties with a docstring, of the bases in that module."""
    found: dict[str, Any] = {}
    for base in owner.__mro__:
        for name, member in vars(base).items() if base.__module__.startswith(module) else ():
            is_code = inspect.isroutine(member) or isinstance(member, property)
            if is_code and name[0] != "_" and member.__doc__ and not name.startswith("set_"):
                found.setdefault(name, member)
    return list(found.items())


def _call(name: str, item: Any) -> str:
    signature = inspect.signature(item)
    given = (each for each in signature.parameters.values() if each.name != "self")
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in given])
    return textwrap.fill(f"{name}{bare}", 92, subsequent_indent="    ", break_on_hyphens=False)


def _paragraphs(docstring: str) -> Iterator[str]:
    """A numpy-style docstring as Markdown."""
    for block in re.sub(r"^(\w.*)\n-{3,}\n", r"**\1**\n\n", docstring, flags=re.M).split("\n\n"):
        if block.lstrip().startswith(">>>"):
            yield f"```python\n{textwrap.dedent(block)}\n```"
        elif re.match(r"\w[^\n]*\n {4}\S|\w+ : ", block):  # terms, each with its text below it
            for term, text in re.findall(r"^(\S.*)((?:\n +.*)*)", block, re.M):
                yield f"- `{term}`  \n  {' '.join(text.split())}"
        else:
            yield block


def _plain(name: str) -> str:
    return name.replace("_", r"\_")
