"""The estimate of quality that ``train`` stores in a model, in words."""

from collections.abc import Mapping
from typing import Any


def estimate_lines(estimate: Mapping[str, Any]) -> list[str]:
    low, high = estimate["auc_interval"]
    latest = estimate["latest_auc"]
    return [
        f"Quality, by {estimate['method']}:",
        f"  AUC {estimate['auc']:.3f} for {estimate['positive']!r} "
        f"(95% interval {low:.3f} to {high:.3f}; 0.5 by chance)",
        *([] if latest is None else [f"  AUC {latest:.3f} in the latest period alone"]),
        f"  accuracy {estimate['accuracy']:.1%} "
        f"({estimate['majority_share']:.1%} by naming the commonest class)",
    ]
