"""Puts the paper's three conclusions to a comparison's held-out scores."""
import numpy as np
import pandas as pd

from results import Results

# Each claim is that the first language predicts better than the second.
CLAIMS = [
    ("A rich Boolean basis beats a minimal one", "full-boolean", "nand"),
    ("A rich Boolean basis beats a minimal one", "full-boolean", "nor"),
    ("First-order quantifiers beat none", "relational+fol", "relational"),
    ("First-order quantifiers beat none", "relational+fol+oof",
     "full-boolean"),
    ("Second-order quantifiers add nothing", "relational+fol",
     "relational+fol+so"),
    ("Second-order quantifiers add nothing", "relational+fol+oof",
     "relational+fol+oof+so"),
]


def verdict(claim: str, lower: float, upper: float) -> str:
    """What an interval for the first language's lead says of a claim."""
    if upper < 0:
        return "reversed"
    if lower > 0:
        return "holds"
    return "no gain seen" if "nothing" in claim else "undecided"


def interval_of(results: Results, first: str, second: str,
                lead: pd.Series) -> tuple[float, float]:
    """For a contrast with the best, it is that of the comparison's table."""
    table = results.comparison.set_index("language")
    if first == results.best:
        return -table.difference_upper[second], -table.difference_lower[second]
    if second == results.best:
        return table.difference_lower[first], table.difference_upper[first]
    # One unit can be resampled in one way only.
    if len(lead) < 2 or not np.isfinite(lead).all():
        return np.nan, np.nan
    random = np.random.default_rng(1)
    values = lead.to_numpy()
    sums = [random.choice(values, len(values)).sum() for _ in range(10000)]
    return float(np.percentile(sums, 2.5)), float(np.percentile(sums, 97.5))


def conclusions(results: Results) -> pd.DataFrame:
    """One row for each claim whose two languages were both fitted."""
    scores = results.scores_by_unit()
    rows = []
    for claim, first, second in CLAIMS:
        if first not in scores or second not in scores:
            continue
        lead = scores[first] - scores[second]
        lower, upper = interval_of(results, first, second, lead)
        interval, finding = "", "undecided"
        if np.isfinite([lower, upper]).all():
            interval = f"{lower:,.0f} to {upper:,.0f}"
            finding = verdict(claim, lower, upper)
        rows.append({
            "claim": claim, "languages": f"{first} − {second}",
            "lead": f"{lead.sum():,.0f}",
            "95% interval": interval, "verdict": finding})
    return pd.DataFrame(rows)
