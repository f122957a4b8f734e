"""The worker that the Java classifiers call, and the Weka package that holds them."""
