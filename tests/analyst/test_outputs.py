"""What every command's output does to what is already there."""

import logging
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from click.testing import CliRunner

from tests.tables import orders, write_rows
from weka_hnb import InputError, load_model, save_model, train
from weka_hnb.cli import main
from weka_hnb.core.files import check_writable, replacing, write_text
from weka_hnb.io.outputs import MODEL, check_output

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes or signals")
ROWS = "colour,płeć\n" + "red,k\nblue,m\n" * 10


def python(program, *args, **options):
    return subprocess.run([sys.executable, "-c", program, *args], check=False, **options)


@pytest.fixture
def parts(tmp_path):
    (tmp_path / "parts").mkdir()
    for name in ("a.csv", "b.csv"):
        (tmp_path / "parts" / name).write_text(ROWS, encoding="utf-8")
    return tmp_path / "parts"


@pytest.mark.parametrize("name", ["b.csv", "new.csv", "../parts/b.csv"])
@pytest.mark.parametrize("command", [["train"], ["rank", "m.hnb"]])
def test_an_output_neither_replaces_nor_joins_the_parts_of_the_input(
    parts, command, name, monkeypatch
):
    monkeypatch.chdir(parts.parent)
    train(parts, learner="nb", output="m.hnb")
    done = CliRunner().invoke(main, [*command, str(parts), "-o", str(parts / name)])
    assert done.exit_code == 2
    assert "input" in done.stderr
    assert [path.read_text(encoding="utf-8") for path in parts.iterdir()] == [ROWS, ROWS]


WRITERS = {
    "model": lambda model, rows, **given: model.save(given.pop("output"), **given),
    "estimator": lambda model, rows, **given: save_model(
        load_model(rows.with_name("m.hnb")), given.pop("output"), **given
    ),
    "recalibrated": lambda model, rows, **given: model.recalibrate(rows, **given),
    "ranking.csv": lambda model, rows, **given: model.rank(rows, **given),
    "ranking.xlsx": lambda model, rows, **given: model.rank(rows, **given),
    "check.html": lambda model, rows, **given: model.evaluate(rows).save(
        given.pop("output"), **given
    ),
    "check.json": lambda model, rows, **given: model.evaluate(rows).save(
        given.pop("output"), **given
    ),
    "query.sql": lambda model, rows, **given: model.export(sql="sqlite", table="t", **given),
    **dict.fromkeys(
        ["points.xlsx", "card.toml", "card.onnx", "card.pmml"],
        lambda model, rows, **given: model.export(**given),
    ),
}


@pytest.fixture(scope="module")
def card_and_rows(tmp_path_factory):
    rows = write_rows(tmp_path_factory.mktemp("card") / "rows.csv", orders(400))
    return train(rows, lines=6, output=rows.with_name("m.hnb")), rows


@pytest.mark.parametrize("name", WRITERS)
def test_an_output_replaces_its_own_kind_and_no_other_file_unless_forced(
    name, card_and_rows, tmp_path
):
    output = tmp_path / name
    output.write_text(ROWS, encoding="utf-8")
    with pytest.raises(InputError, match=rf"{name}: .*would be lost.*force=True"):
        WRITERS[name](*card_and_rows, output=output)
    assert output.read_text(encoding="utf-8") == ROWS
    WRITERS[name](*card_and_rows, output=output, force=True)
    WRITERS[name](*card_and_rows, output=output)
    assert output.read_bytes() != ROWS.encode()


def test_edits_and_outputs_of_another_kind_stay(card_and_rows, tmp_path):
    card, rows = card_and_rows
    settings, workbook = tmp_path / "card.toml", tmp_path / "out.xlsx"
    card.export(settings)
    settings.write_text(settings.read_text().replace("[scale]", "[scale]  # agreed"))
    with pytest.raises(InputError, match="may hold edits"):
        card.export(settings)
    card.rank(rows, output=workbook)
    with pytest.raises(InputError, match="not a workbook of points"):
        card.export(workbook)
    edited = openpyxl.load_workbook(workbook)
    edited.properties.lastModifiedBy = "an analyst"
    edited.save(workbook)
    with pytest.raises(InputError, match="not a ranking as weka_hnb left it"):
        card.rank(rows, output=workbook)


def test_a_model_may_stand_beside_the_parts(parts):
    for _ in range(2):
        train(parts, learner="nb", output=parts / "m.hnb")
    assert sorted(path.name for path in parts.iterdir()) == ["a.csv", "b.csv", "m.hnb"]


@posix
def test_links_do_not_hide_an_input(parts, tmp_path):
    (tmp_path / "to-a.csv").symlink_to(parts / "a.csv")
    (tmp_path / "to-new").symlink_to(parts / "new.csv")
    (tmp_path / "real.csv").write_text("x")
    (parts / "c.csv").symlink_to(tmp_path / "real.csv")
    for name in ("to-a.csv", "to-new", "real.csv"):
        with pytest.raises(InputError, match="input"):
            check_output(tmp_path / name, MODEL, [parts])


@posix
def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    link.symlink_to(real)
    write_text(link, "first")
    real.chmod(0o640)
    with replacing(link) as scratch:
        scratch.write_text("second")
        assert not scratch.stat().st_mode & stat.S_IROTH
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("second", 0o640)


@posix
def test_a_named_pipe_is_written_to(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    check_output(pipe, MODEL)  # must not wait for a reader
    with ThreadPoolExecutor() as threads:
        read = threads.submit(pipe.read_text)
        write_text(pipe, "rows")
    assert (read.result(), pipe.is_fifo()) == ("rows", True)


@posix
def test_standard_output_is_added_to_even_when_it_is_a_file(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    program = (
        "import sys, pathlib, weka_hnb.core.files as f\n"
        "f.write_text(pathlib.Path(sys.argv[1]), 'rows\\n'); print('saved')"
    )
    (tmp_path / "out").symlink_to("/dev/stdout")
    with log.open("a") as out:
        python(program, tmp_path / "out", stdout=out)
    assert log.read_text() == "earlier\nrows\nsaved\n"


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_the_old_file_and_no_other(tmp_path, name):
    (tmp_path / "out").write_text("old")
    program = (
        "import pathlib, signal, weka_hnb.core.files as f\n"
        f"signal.signal(signal.{name}, signal.SIG_DFL)\n"
        "with f.replacing(pathlib.Path('out')) as scratch:\n"
        f"    scratch.write_text('half'); signal.raise_signal(signal.{name})"
    )
    assert python(program, cwd=tmp_path).returncode == -getattr(signal, name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


@posix
def test_what_cannot_be_written_is_refused_beforehand(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    causes = {
        "loop": "symbolic links",
        "no/out": "does not exist",
        ".": "folder",
        "x" * 300: "long",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            check_output(tmp_path / name, MODEL)


def test_a_file_that_another_program_holds_is_noticed(tmp_path, caplog, monkeypatch):
    out = tmp_path / "out.xlsx"
    out.write_text("old")
    if sys.platform == "win32":
        with out.open(), pytest.raises(InputError, match="open in Excel"):
            check_writable(out)
    (tmp_path / "~$out.xlsx").touch()
    monkeypatch.setattr(logging.getLogger("weka_hnb"), "handlers", [caplog.handler])
    check_writable(out)
    assert "seems to be open in a spreadsheet" in caplog.text


@pytest.mark.parametrize(
    ("setting", "printed"), [("", "płeć".encode()), ("cp1252", rb"p\u0142e\u0107")]
)
def test_piped_output_takes_any_letter(setting, printed):
    program = (
        "import sys, click; from weka_hnb.cli.base import Command\n"
        "sys.stdout.reconfigure(encoding='cp1252')\n"
        "click.command(cls=Command)(lambda: print('p\\u0142e\\u0107'))()"
    )
    done = python(program, capture_output=True, env={**os.environ, "PYTHONIOENCODING": setting})
    assert (done.returncode, done.stdout.strip()) == (0, printed)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("unbuffered", ["1", ""])
@pytest.mark.parametrize("command", ["rank", "explain"])
def test_a_short_write_to_standard_output_is_an_error(command, unbuffered, tmp_path):
    rows = write_rows(tmp_path / "rows.csv", orders(60))
    train(rows, learner="nb", output=tmp_path / "m.hnb")
    program = (
        "import resource; from weka_hnb.cli import main\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        f"main({[command, str(tmp_path / 'm.hnb'), str(rows)]!r})"
    )
    environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with (tmp_path / "out.csv").open("wb") as out:
        done = python(program, stdout=out, stderr=subprocess.PIPE, env=environment)
    said = [line for line in done.stderr.decode().splitlines() if not line.startswith("note:")]
    assert done.returncode == 2
    assert said == [
        "error: the output is incomplete (File too large); make room, or write it elsewhere"
    ]
