"""The analyst's job: ``train``, ``Model`` and its results."""
