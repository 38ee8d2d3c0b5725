from .example import Example as Example
from .scheme import MOST_POINTS as MOST_POINTS
from .scheme import Landmark as Landmark
from .scheme import LandmarkPath as LandmarkPath
from .scheme import Scheme as Scheme
from .shape import Origin as Origin
from .shape import PointState as PointState
from .shape import Shape as Shape
