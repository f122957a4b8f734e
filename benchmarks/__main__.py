"""The speed benchmarks, each in a process of its own, but for selection's. It takes an hour."""

import subprocess

import click

from benchmarks.measure import python


@click.command(help=__doc__)
@click.option("--data-dir", help="The folder of the 36 sets.  [default: download them]")
def main(data_dir: str | None) -> None:
    data = ["--data-dir", data_dir] if data_dir else []
    parts = {"study": data, "million_rows": [], "python_peers": [], "growth": [], "tables": []}
    parts |= {"wide_train": [], "one_record": [], "plugin": data}
    for name, arguments in parts.items():
        print(f"\n== benchmarks.{name}", flush=True)
        subprocess.run(python("-m", f"benchmarks.{name}", *arguments), check=True)


if __name__ == "__main__":
    main()
