"""Writes the tutorial's tables of invented loans into the current folder."""

import csv
import math
import random
from datetime import date, timedelta
from pathlib import Path
from statistics import NormalDist

PURPOSES = {"car": -0.3, "home repair": -0.2, "education": 0.0, "holiday": 0.3, "business": 0.6}
REGIONS = ["north", "south", "east", "west"]


def loans(count: int, first_day: date, days: int, first_id: int) -> list[dict[str, object]]:
    draw = random.Random(first_id).random

    def normal(mean: float, deviation: float) -> float:
        return NormalDist(mean, deviation).inv_cdf(draw())

    rows: list[dict[str, object]] = []
    for number in range(count):
        age, purpose = 19 + int(55 * draw() * draw() + 10 * draw()), list(PURPOSES)[int(5 * draw())]
        income = round(math.exp(normal(10.3 + age / 150, 0.45)), -2)
        amount = round(math.exp(normal(8.8, 0.6)), -2)
        debt_ratio = min(0.95, max(0.01, normal(0.33, 0.14))) if draw() > 0.1 else None
        late_payments = int(-math.log(1 - draw()) * 0.9)
        risk = -2.6 + PURPOSES[purpose] + 0.5 * math.log(5 * amount / income) - (age - 35) / 40
        risk += 1.9 * math.sqrt(late_payments) - 1
        risk += 2.2 if debt_ratio is None else 5 * (debt_ratio - 0.33)
        defaulted = draw() < 1 / (1 + math.exp(-risk))
        rows.append(
            {
                "loan": f"L{first_id + number:05}",
                "issued": first_day + timedelta(days * number // count),
                "region": REGIONS[int(4 * draw())],
                "purpose": purpose,
                "age": age,
                "income": f"${income:,.0f}" if draw() > 0.05 else "",
                "amount": int(amount),
                "debt_ratio": "" if debt_ratio is None else f"{debt_ratio:.0%}",
                "late_payments": late_payments,
                "reminders_sent": int(3 + 6 * draw()) if defaulted else int(3.3 * draw() ** 3),
                "defaulted": "yes" if defaulted else "no",
            }
        )
    return rows


def write(path: Path, rows: list[dict[str, object]], without: tuple[str, ...] = ()) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        names = [name for name in rows[0] if name not in without]
        writer = csv.DictWriter(file, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


if __name__ == "__main__":
    write(Path("past.csv"), loans(6000, date(2022, 1, 1), 730, 1))
    write(Path("recent.csv"), loans(2000, date(2024, 1, 1), 240, 6001))
    new, unknown = loans(250, date(2025, 9, 1), 30, 13001), ("reminders_sent", "defaulted")
    write(Path("new.csv"), new, unknown)
    faulty = [{**row, "amount": f"{row['amount']}00", "debt_ratio": ""} for row in new]
    write(Path("faulty.csv"), faulty, unknown)
