"""Write a Bayesian classifier once, for studies, ``train``, scikit-learn and Weka.

Derive a class from ``FromCounts`` or ``FromRows``. Its method ``tables`` reads ``Frequencies``
and returns ``Tables``, or a ``WeightedAverage`` of them. The learner's name is then
``module.Class``.

>>> from dataclasses import dataclass
>>> @dataclass(frozen=True)
... class Tempered(FromCounts):
...     power: float = 0.5
...
...     def tables(self, counts):
...         return Tables(counts.prior(), counts.given_class(), weights=self.power)
"""

from weka_hnb.learners.descent import minimise
from weka_hnb.learners.frequencies import Frequencies
from weka_hnb.learners.tables import FromCounts, FromRows, Tables, WeightedAverage

__all__ = ["Frequencies", "FromCounts", "FromRows", "Tables", "WeightedAverage", "minimise"]
