"""A LaTeX document of booktabs tables, each of which can be pasted into a paper."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from weka_hnb.render.document import Document, Entry, Grid, printable
from weka_hnb.render.terminal import split_to_fit

# What a page holds in \footnotesize, given that a table a little too wide is scaled down.
_PAGE_CHARACTERS = 150
_PAGE_ROWS = 50
_LONGEST_PROSE = 400
_PROSE_PAGE_ROWS = 10

_ESCAPES = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        # Braced, since at the start of a row they would be read as options of the \\ before it.
        **{option: "{" + option + "}" for option in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "±": r"$\pm$",
    }
)
_LIGATURE = re.compile(r"([-,'])(?=\1)")
_ASIDES = re.compile(r"\(.*?\)|'")
_ALIGNMENTS = {"name": "l", "figure": "r", "prose": r"p{0.5\linewidth}"}

_PREAMBLE = r"""% Compile this file as it is, or copy its tables, which need booktabs and graphicx.
\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=18mm]{geometry}
\usepackage{booktabs}
\usepackage{graphicx}
\extrafloats{1000}
\maxdeadcycles=5000
\renewcommand{\floatpagefraction}{0.9}
\setlength{\parindent}{0pt}
\setlength{\belowcaptionskip}{6pt}
% A character that pdfLaTeX has no glyph for is shown by its code.
\newcommand{\fallback}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else
  \ifdefined\DeclareUnicodeCharacter\DeclareUnicodeCharacter{#2}{{[U+#2]}}\fi\fi}"""


def escaped(text: str) -> str:
    composed = unicodedata.normalize("NFC", printable(text))
    return _LIGATURE.sub(r"\1{}", composed.translate(_ESCAPES))


def to_latex(document: Document) -> str:
    blocks = [rf"\section*{{{document.title}}}"]
    blocks += [escaped(paragraph) + r"\medskip" for paragraph in document.summary]
    blocks += [rf"\textbf{{{name}:}} {escaped(fact)}" for name, fact in document.facts]
    blocks += [rf"\medskip\textbf{{{escaped(warning)}}}" for warning in document.warnings]
    uses: Counter[str] = Counter()
    for section in document.sections:
        # Tables float away from headings, so a section's remarks go with each of its tables.
        for table in section.tables:
            notes = " ".join([*table.notes, *section.remarks, document.protocol])
            for number, part in enumerate(_pages(table)):
                title = f"{table.title}, continued" if number else table.title
                # Without its brackets, a title makes a label such as tab:auc-by-data-set.
                label = "-".join(re.findall(r"[a-z0-9]+", _ASIDES.sub("", table.title.lower())))
                uses[label] += 1
                if uses[label] > 1:
                    label += f":{uses[label]}"
                blocks.append(_float(part, title, label, notes.strip()))
    body = "\n\n".join(blocks)
    foreign = sorted(character for character in set(body) if not character.isascii())
    fallbacks = (rf"\fallback{{{character}}}{{{ord(character):04X}}}" for character in foreign)
    preamble = "\n".join([_PREAMBLE, *fallbacks])
    return f"{preamble}\n\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _pages(table: Grid) -> Iterator[Grid]:
    has_prose = any(column.kind == "prose" for column in table.columns)
    height = _PROSE_PAGE_ROWS if has_prose else _PAGE_ROWS
    for part in split_to_fit(table, _PAGE_CHARACTERS):
        for start in range(0, len(part.rows), height):
            footer = part.footer if start + height >= len(part.rows) else ()
            yield replace(part, rows=part.rows[start : start + height], footer=footer)


def _float(table: Grid, title: str, label: str, notes: str) -> str:
    alignments = "".join(_ALIGNMENTS[column.kind] for column in table.columns)
    lines = [r"\toprule"]
    if any(column.group for column in table.columns):
        groups = (
            rf"\multicolumn{{{len(span)}}}{{c}}{{{escaped(name)}}}" for name, span in table.spans()
        )
        lines.append(_line(groups))
    lines.append(_line(escaped(column.title) for column in table.columns))
    for rows in filter(None, [table.rows, table.footer]):
        lines += [r"\midrule", *(_line(map(_cell, row)) for row in rows)]
    body = "\n".join(lines)
    return rf"""\begin{{table}}[!htbp]
\centering
\caption{{{escaped(title)}}}
\label{{tab:{label}}}
\footnotesize
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{alignments}}}
{body}
\bottomrule
\end{{tabular}}}}
\par\medskip\parbox{{\linewidth}}{{\scriptsize\raggedright {escaped(notes)}}}
\end{{table}}"""


def _line(entries: Iterable[str]) -> str:
    return " & ".join(entries) + r" \\"


def _cell(cell: Entry) -> str:
    # A float cannot break across pages, so a very long reason for a failure is cut short.
    text = escaped(cell.text[:_LONGEST_PROSE] + ("..." if cell.text[_LONGEST_PROSE:] else ""))
    if re.fullmatch(r"[-+\d./\[\], ]+", cell.text):
        text = text.replace("-", "$-$")
    text = {"plain": "%s", "best": r"\textbf{%s}", "absent": r"\textit{%s}"}[cell.style] % text
    if cell.spread:
        text += rf" $\pm$ {cell.spread}"
    return text + (rf"\rlap{{\textsuperscript{{{cell.mark}}}}}" if cell.mark else "")
