"""The study: protocol, learners by name, runner, store, metrics, tests and the two papers."""
