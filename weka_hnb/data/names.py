"""Replaced by ``read.read_table``."""

from weka_hnb.data.options import ReadOptions
from weka_hnb.data.roles import find_roles


def find_class(source: str, class_name: str | None, names: list[str]) -> str:
    return find_roles(ReadOptions(class_name=class_name), source, names).class_name
