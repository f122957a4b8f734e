"""New rows in order of their scores, with reasons: what ``rank`` and ``explain`` are made of."""
