"""The three kinds of learner that a study runs: ours, Weka's and scikit-learn's."""
