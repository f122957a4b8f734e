"""A LaTeX document of booktabs tables, each of which can be pasted into a paper."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from weka_hnb.render.document import Document, Entry, Grid, GridRow, printable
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
_RAGGED = r"\rightskip=0pt plus 1fil\relax "  # \raggedright would redefine the row's \\
_ALIGNMENTS = {"name": "l", "figure": "r", "prose": r"p{0.5\linewidth}"}

_PREAMBLE = r"""% Compile this file as it is, or copy its tables, which need booktabs and graphicx.
\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=18mm]{geometry}
\usepackage{booktabs}
\usepackage{graphicx}
\extrafloats{1000}
\renewcommand{\floatpagefraction}{0.9}
\setlength{\parindent}{0pt}
\setlength{\belowcaptionskip}{6pt}"""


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
        remarks = list(section.remarks)
        if remarks and not section.tables:
            blocks.append(r"\medskip " + escaped(" ".join(remarks)))
        for table in section.tables:
            notes = " ".join([*table.notes, *remarks, document.protocol])
            for number, part in enumerate(_pages(table)):
                title = f"{table.title}, continued" if number else table.title
                # Without its brackets, a title makes a label such as tab:auc-by-data-set.
                label = "-".join(re.findall(r"[a-z0-9]+", _ASIDES.sub("", table.title.lower())))
                uses[label] += 1
                if uses[label] > 1:
                    label += f":{uses[label]}"
                blocks.append(_float(part, title, label, notes.strip()))
    body = "\n\n".join(blocks)
    preamble = "\n".join([_PREAMBLE, *_fallbacks(body)])
    return f"{preamble}\n\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _fallbacks(body: str) -> list[str]:
    """Have pdfLaTeX print the code of a character that it lacks, rather than stop."""
    foreign = sorted(character for character in set(body) if not character.isascii())
    if not foreign:
        return []
    return [
        r"% A character that pdfLaTeX has no glyph for is shown by its code.",
        r"\newcommand{\fallback}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else",
        r"  \ifdefined\DeclareUnicodeCharacter\DeclareUnicodeCharacter{#2}{{[U+#2]}}\fi\fi}",
        *(rf"\fallback{{{character}}}{{{ord(character):04X}}}" for character in foreign),
    ]


def _pages(table: Grid) -> Iterator[Grid]:
    has_prose = any(column.kind == "prose" for column in table.columns)
    height = _PROSE_PAGE_ROWS if has_prose else _PAGE_ROWS
    for part in split_to_fit(table, _PAGE_CHARACTERS):
        for start in range(0, len(part.rows), height):
            footer = part.footer if start + height >= len(part.rows) else ()
            yield replace(part, rows=part.rows[start : start + height], footer=footer)


def _float(table: Grid, title: str, label: str, notes: str) -> str:
    alignments = "".join(
        _ALIGNMENTS[column.kind] + (r"@{\hspace{2em}}" if table.has_marks(at) else "")
        for at, column in enumerate(table.columns)
    )
    lines = [
        r"\begin{table}[!htbp]",
        r"\centering",
        rf"\caption{{{escaped(title)}}}",
        rf"\label{{tab:{label}}}",
        r"\footnotesize\setlength{\tabcolsep}{4pt}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignments}}}",
        r"\toprule",
        *_group_headings(table),
        " & ".join(escaped(column.title) for column in table.columns) + r" \\",
        r"\midrule",
        *(_row(table, row) for row in table.rows),
        *([r"\midrule"] if table.footer else []),
        *(_row(table, row) for row in table.footer),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\par\medskip\parbox{{\linewidth}}{{\scriptsize\raggedright {escaped(notes)}}}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def _group_headings(table: Grid) -> list[str]:
    spans = table.spans()
    rules = [rf"\cmidrule(lr){{{span[0] + 1}-{span[-1] + 1}}}" for group, span in spans if group]
    if not rules:
        return []
    headings = (
        rf"\multicolumn{{{len(span)}}}{{c}}{{{escaped(group)}}}" if group else ""
        for group, span in spans
    )
    return [" & ".join(headings) + r" \\", " ".join(rules)]


def _row(table: Grid, row: GridRow) -> str:
    cells = (
        _RAGGED * (table.columns[at].kind == "prose") + _cell(cell, table.spread_width(at))
        for at, cell in enumerate(row)
    )
    return " & ".join(cells) + r" \\"


def _cell(cell: Entry, spread_width: int) -> str:
    # A float cannot break across pages, so a very long reason for a failure is cut short.
    text = escaped(cell.text[:_LONGEST_PROSE] + ("..." if cell.text[_LONGEST_PROSE:] else ""))
    if re.fullmatch(r"[-+\d./\[\], ]+", cell.text) and cell.style != "absent":
        text = text.replace("-", "$-$")
    text = {"plain": "%s", "best": r"\textbf{%s}", "absent": r"\textit{%s}"}[cell.style] % text
    if cell.spread:
        padding = "0" * (spread_width - len(cell.spread))
        text += r" $\pm$ " + (rf"\phantom{{{padding}}}" if padding else "") + cell.spread
    elif cell.spread is not None and spread_width:
        text += rf"\phantom{{ $\pm$ .{'0' * (spread_width - 1)}}}"
    return text + (rf"\rlap{{\,\textsuperscript{{{cell.mark}}}}}" if cell.mark else "")
