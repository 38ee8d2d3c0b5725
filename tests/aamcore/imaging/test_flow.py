import cv2
import numpy as np

from aamcore.imaging import DenseFlow, match_patches, patch_similarity, read_at
from tests.aamcore.tracking.puppet import texture

POINTS = np.array([[60.0, 50], [100.5, 75.25], [140, 100]])
SHIFT = np.array([1.6, -2.3])
FIRST = texture(1).astype(np.uint8)
SECOND = cv2.warpAffine(FIRST, np.column_stack([np.eye(2), SHIFT]), FIRST.shape[::-1], flags=cv2.INTER_CUBIC)


def test_dense_flow_finds_a_known_shift():
    assert np.abs(read_at(DenseFlow().between(FIRST, SECOND), POINTS[None])[0] - SHIFT).max() < 0.15


def test_patches_are_matched_exactly_and_an_edge_or_blank_is_not_trusted():
    moved, variance = match_patches(FIRST, POINTS, SECOND, POINTS + SHIFT + 0.8)
    assert np.abs(moved - POINTS - SHIFT).max() < 0.15
    assert variance.max() < 0.5
    edge = np.zeros_like(FIRST)
    edge[75:] = 200
    assert match_patches(edge, POINTS, edge, POINTS)[1].min() > 100


def test_patch_similarity_ignores_brightness_and_tells_other_texture_apart():
    assert patch_similarity(FIRST, POINTS, cv2.add(SECOND, 10), POINTS + SHIFT).min() > 0.95
    assert patch_similarity(FIRST, POINTS, texture(2).astype(np.uint8), POINTS).mean() < 0.4
