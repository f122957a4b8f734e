"""Each user's job with the installed package, in a folder whose name has spaces and accents.

It runs where the tests do not: on Windows, on the newest Python and on the oldest libraries.
"""

import csv
import ctypes
import io
import os
import platform
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from weka_hnb.plugin.install import weka_command

LEARNERS = """
import subprocess, sys, time
from sklearn.naive_bayes import GaussianNB
from weka_hnb.extend import FromCounts, Tables

class Tempered(FromCounts):
    def tables(self, counts):
        return Tables(counts.prior(), counts.given_class(), weights=0.9)

class Quick(GaussianNB):
    pass

class Stuck(GaussianNB):
    def fit(self, X, y):
        subprocess.run([sys.executable, "-c", "import time; time.sleep(3600)"])
"""


def call(program: list[str], arguments: str, status: int = 0) -> str:
    print("$", program[-1], ascii(arguments)[1:-1], flush=True)
    command = [*program, *arguments.split()]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=600)
    assert done.returncode == status, (done.returncode, done.stdout, done.stderr)
    if status:
        print(ascii(done.stdout), ascii(done.stderr), flush=True)
    return done.stdout.decode(errors="replace")


def ours(arguments: str, status: int = 0) -> str:
    return call([sys.executable, "-m", "weka_hnb"], arguments, status)


def weka(arguments: str) -> str:
    return call(weka_command("-Djava.awt.headless=true", "weka.Run"), arguments)


def write_table() -> None:
    """The class follows from the first two columns in nine rows of ten."""
    generator, lines = random.Random(1), []
    for _ in range(300):
        sex, age = generator.choice(["żeńska", "męska"]), generator.randrange(18, 80)
        late = (sex == "męska" or age < 30) != (generator.random() < 0.1)
        lines.append(f"{sex},{age},{generator.random():.3f},{'tak' if late else 'nie'}")
    Path("próba.csv").write_text("\n".join(["płeć,wiek,szum,zwłoka", *lines]), encoding="utf-8")
    # Java takes its arguments in the system's code page, which lacks some Polish letters.
    heading = "@relation r\n@attribute sex {f,m}\n@attribute age real\n@attribute noise real\n"
    rows = "\n".join(lines).replace("żeńska", "f").replace("męska", "m")
    Path("données.arff").write_text(f"{heading}@attribute late {{nie,tak}}\n@data\n{rows}\n")


def analyst() -> None:
    assert "płeć" in ours("inspect próba.csv")
    assert "płeć" in ours("select próba.csv")
    ours("train próba.csv -o modèle.hnb")
    rows = list(csv.DictReader(io.StringIO(ours("rank modèle.hnb próba.csv --positive tak"))))
    assert len(rows) == 300
    assert {row["płeć"] for row in rows[-30:]} == {"żeńska"}


def researcher() -> None:
    study = "experiment données.arff --runs 1 --folds 2 --jobs 2"
    ours(f"{study} -l hnb -l weka-j48 -l mine.Quick -l mine.Tempered --out étude")
    with Path("étude/results.csv").open(encoding="utf-8") as file:
        accuracies = [float(row["accuracy"]) for row in csv.DictReader(file)]
    assert len(accuracies) == 8
    assert min(accuracies) > 0.7
    assert Path("étude/report.html").is_file()
    assert "time limit" in ours(f"{study} -l nb -l mine.Stuck --time-limit 5 --out arrêt", 1)


def weka_user() -> None:
    ours("plugin install")
    for classifier in ("PyHNB", "PyScorecard", "PyLearner -L mine.Tempered"):
        weka(f"{classifier} -t données.arff -no-cv -d modèle.model")
        printed = weka(f"{classifier.split()[0]} -l modèle.model -T données.arff")
        correct = re.search(r"Correctly Classified Instances +(\d+)", printed)
        assert correct, printed
        assert int(correct[1]) > 240


if __name__ == "__main__":
    print(platform.platform(), "Python", platform.python_version(), flush=True)
    if sys.platform == "win32":
        # Wine's desktop keeps the pipes of the program that starts it, which must not be a child.
        ctypes.windll.user32.GetDesktopWindow()
    with tempfile.TemporaryDirectory(prefix="Données de Zoë ") as folder:
        os.environ["WEKA_HOME"] = str(Path(folder, "wekafiles"))
        os.chdir(folder)
        try:
            write_table()
            Path("mine.py").write_text(LEARNERS)
            for job in (analyst, researcher, weka_user):
                job()
        finally:
            os.chdir(Path(folder).parent)  # Windows cannot delete the working folder
