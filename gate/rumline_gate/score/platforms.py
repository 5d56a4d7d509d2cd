"""Combining a build's scores on several platforms."""

import math
from collections.abc import Mapping, Sequence

from rumline_core.errors import InputError
from rumline_gate.score.choices import listed, pick_one
from rumline_gate.score.result import BuildScore, CombinedScore, Unscored


def platform_shares(
    weights: Mapping[str, float], platforms: Sequence[str], warnings: list[str]
) -> dict[str, float]:
    if not weights:
        return {}
    if not any(platforms):
        raise InputError("--weight needs a column 'platform'; name another with --platform-column")
    named = {
        platforms[pick_one(name, platforms, "platform", "--weight")]: weight
        for name, weight in weights.items()
    }
    if len(named) < len(weights):
        raise InputError("--weight names a platform twice")
    if others := [platform for platform in platforms if platform not in named]:
        warnings.append(f"the combined score leaves out {listed(others)}, for want of a --weight")
    return {platform: weight / sum(named.values()) for platform, weight in named.items() if weight}


def combine(
    build: str, scores: Sequence[BuildScore], shares: Mapping[str, float]
) -> CombinedScore | Unscored:
    """A build without every platform gets no score: the others' weights would make it another measure."""
    by_platform = {score.platform: score for score in scores}
    if absent := [platform for platform in shares if platform not in by_platform]:
        return Unscored(build, None, f"it lacks a score on {listed(absent)}")
    parts = [(share, by_platform[platform]) for platform, share in shares.items()]
    spreads = [share * part.sd for share, part in parts if part.sd is not None]
    return CombinedScore(
        build=build,
        score=round(sum(share * part.score for share, part in parts), 9),
        sd=round(sum(spreads), 9) if len(spreads) == len(parts) else None,
        imputation_sd=round(math.hypot(*(share * part.imputation_sd for share, part in parts)), 9),
        is_reference=all(part.is_reference for _, part in parts),
        timestamp=parts[0][1].timestamp,
    )
