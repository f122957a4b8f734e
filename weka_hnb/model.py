"""Only a pickle of release 1.0.0 imports this: it is the first private module that one names."""

from weka_hnb.compat.pickles_1_0 import answer_to_old_names

answer_to_old_names()
