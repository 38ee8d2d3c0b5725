from .auditing.findings import Fault as Fault
from .auditing.findings import Finding as Finding
from .auditing.ranking import FEWEST_LABELS as FEWEST_LABELS
from .auditing.ranking import audit as audit
from .auditing.shape_evidence import looks_reversed as looks_reversed
from .plots import Plot as Plot
from .plots import Series as Series
