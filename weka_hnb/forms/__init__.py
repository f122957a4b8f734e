"""The one scoring form: a fitted learner as plain arrays.

A ``Product`` adds a log prior to the terms of its parts, which are ``Lookups``, ``Pairs`` or
``Mixtures``. ``Vote`` and ``Average`` combine many such members. The model file stores these shapes
and the Java classifiers score them, so a change here is a new version of both formats.
"""

from weka_hnb.forms.average import Average
from weka_hnb.forms.lookups import Lookups
from weka_hnb.forms.mixtures import Mixtures
from weka_hnb.forms.pairs import Pairs
from weka_hnb.forms.product import Product, Vote

Form = Product | Vote | Average

__all__ = ["Average", "Form", "Lookups", "Mixtures", "Pairs", "Product", "Vote"]
