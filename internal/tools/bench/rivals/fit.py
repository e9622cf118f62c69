"""Fits three laws to a log's gaps with pandas and scipy, in the usual way: exact, and without zeros."""
import sys

import numpy as np
import pandas as pd
from scipy import stats

jobs = pd.read_csv(sys.argv[1], sep=r"\s+", comment=";", header=None)
gaps = np.diff(np.sort(jobs[1][jobs[1] >= 0].to_numpy()))
for law in (stats.weibull_min, stats.lognorm, stats.expon):
    print(law.name, law.fit(gaps[gaps > 0], floc=0))
