"""Made-up Lighthouse reports. The scores in them come from a second implementation of the curves."""

import json
import math
import random
from statistics import NormalDist

FCP, SPEED_INDEX, LCP = "first-contentful-paint", "speed-index", "largest-contentful-paint"
TBT, CLS = "total-blocking-time", "cumulative-layout-shift"

# Weight, p10, median, and the value on the made-up page.
METRICS = {
    FCP: (10, 1800, 3000, 2000),
    SPEED_INDEX: (10, 3387, 5800, 3800),
    LCP: (25, 2500, 4000, 3000),
    TBT: (30, 200, 600, 400),
    CLS: (25, 0.1, 0.25, 0.08),
}


def sub_score(value, p10, median):
    if value <= 0:
        return 1
    normal = NormalDist()
    score = normal.cdf(normal.inv_cdf(0.9) * math.log(value / median) / math.log(p10 / median))
    return min(100, math.floor(100 * (score + 0.05 * max(0, score - 0.9)) + 1e-9)) / 100


def report(values=None, *, version="12.8.2", form_factor="mobile", url="http://127.0.0.1/", second=0, **more):
    values = {metric: usual for metric, (*_, usual) in METRICS.items()} | (values or {})
    total = sum(weight * sub_score(values[m], p10, median) for m, (weight, p10, median, _) in METRICS.items())
    return {
        "lighthouseVersion": version,
        "requestedUrl": url,
        "fetchTime": f"2026-03-01T12:{second // 60:02d}:{second % 60:02d}.000Z",
        "environment": {"benchmarkIndex": 1500},
        "configSettings": {"formFactor": form_factor, "throttlingMethod": "simulate"},
        "audits": {metric: {"numericValue": value} for metric, value in values.items()},
        "categories": {
            "performance": {
                "score": math.floor(total + 0.5) / 100,
                "auditRefs": [{"id": metric, "weight": row[0]} for metric, row in METRICS.items()],
            }
        },
    } | more


def failed_report():
    return report(runtimeError={"code": "NO_FCP", "message": "The page did not paint any content."})


def noisy_values(generator, noise=0.01, lcp=1.0):
    values = {metric: row[3] * generator.lognormvariate(0, noise) for metric, row in METRICS.items()}
    return values | {LCP: values[LCP] * lcp}


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def save_runs(folder, runs=6, *, noise=0.01, lcp=1.0, **options):
    generator = random.Random(folder.name)
    for run in range(runs):
        save(folder / f"{run}.json", report(noisy_values(generator, noise, lcp), second=run, **options))
    return folder
