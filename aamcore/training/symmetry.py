"""Offer a scheme its mirror pairs."""

from __future__ import annotations

from dataclasses import replace

from aamcore.model import Model, find_mirror_order


def suggest_mirror_pairs(model: Model) -> tuple[tuple[int, int], ...]:
    """The pairs under which the mean shape is its own mirror image; none where it has no such symmetry."""
    order = find_mirror_order(model.mean, replace(model.scheme, mirror_pairs=()))
    return () if order is None else tuple((i, int(j)) for i, j in enumerate(order) if i < j)
