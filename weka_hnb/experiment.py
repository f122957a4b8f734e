"""``python -m weka_hnb.experiment``: compare learners on Weka's own folds."""

from weka_hnb.cli.experiment import command

if __name__ == "__main__":
    command(prog_name="python -m weka_hnb.experiment")
