"""Writes genes.csv: 600 invented genes of 300 patients, and whether each one relapsed.

Genes 1 to 3 raise the risk, and 4 to 6 are their near-copies. Genes 7 and 8 matter only together.
"""

import numpy as np
import polars as pl

rng = np.random.default_rng(1)
relapsed = rng.random(300) < 0.4
genes = rng.normal(size=(300, 600))
genes[:, :3] += 1.1 * relapsed[:, None]
genes[:, 3:6] = genes[:, :3] + rng.normal(0, 0.1, (300, 3))
agree = relapsed ^ (rng.random(300) < 0.15)
genes[:, 7] = np.abs(genes[:, 7]) * np.sign(genes[:, 6]) * np.where(agree, 1, -1)

table = pl.DataFrame(genes, [f"gene{number}" for number in range(1, 601)])
table = table.with_columns(relapse=np.where(relapsed, "yes", "no"))
table.write_csv("genes.csv", float_precision=3)
