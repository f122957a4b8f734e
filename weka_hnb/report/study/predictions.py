"""Until compare has moved to record_study."""

from pathlib import Path

from weka_hnb.report.study import recording
from weka_hnb.report.study.folder import StudyFolder
from weka_hnb.study.execution.runner import Plan
from weka_hnb.study.store import Store


def write_predictions(folder: Path, plan: Plan, store: Store) -> None:
    recording._write_predictions(StudyFolder(folder), plan, store)


def prediction_file(folder: Path, dataset: str) -> Path:
    return folder / recording._prediction_file(dataset)
