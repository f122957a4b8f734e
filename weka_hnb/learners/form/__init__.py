"""The one scoring form: a fitted learner as plain arrays.

A ``Product`` adds a log prior to the terms of its parts, which are ``Lookups`` or ``Mixtures``.
``Vote`` and ``Average`` combine many such members. The model file stores these five shapes and
the Java classifiers score them, so a change here is a new version of both formats.
"""

from weka_hnb.learners.form.average import Average
from weka_hnb.learners.form.lookups import Lookups
from weka_hnb.learners.form.mixtures import Mixtures
from weka_hnb.learners.form.product import Product, Vote

Form = Product | Vote | Average

__all__ = ["Average", "Form", "Lookups", "Mixtures", "Product", "Vote"]
