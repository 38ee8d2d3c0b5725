from .edges import snap_to_edges as snap_to_edges
from .features import Features as Features
from .sampling import Pyramid as Pyramid
from .sampling import cut as cut
from .sampling import shrink as shrink
from .sampling import to_grey as to_grey
from .warp import Warp as Warp
from .warp import excerpt as excerpt
