"""A card's choices as text that a person can edit, and that ``train`` takes as its settings."""

from pathlib import Path

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import write_text
from weka_hnb.core.notices import argument
from weka_hnb.io.outputs import SETTINGS
from weka_hnb.scorecard.settings import Choices, to_toml
from weka_hnb.scoring.card import card_of
from weka_hnb.scoring.model import TrainedModel


def write(model: TrainedModel, positive: int, output: Path) -> None:
    if (card := card_of(model, positive)) is None:
        raise InputError(f"only a card has settings; train with {argument('lines', 45)}")
    text = to_toml(Choices.of(card).to_plain())
    write_text(output, SETTINGS.sealed(text))
