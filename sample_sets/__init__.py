"""Small synthetic sets that are ready to open, with their exact landmarks. `sample_sets.render` makes more."""

from sample_sets.catalogue import SETS, SampleSet, angles, copy, covered, folder, scheme, truth

__all__ = ["SETS", "SampleSet", "angles", "copy", "covered", "folder", "scheme", "truth"]
