from .build import train as train
from .symmetry import mirror_order as mirror_order
from .symmetry import suggest_mirror_pairs as suggest_mirror_pairs
