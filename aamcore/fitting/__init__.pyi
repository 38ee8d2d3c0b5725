from .result import Fit as Fit
from .search import Pins as Pins
from .search import Search as Search
from .search import assess as assess
from .search import fit as fit
from .search import follow as follow
from .search import refine as refine
from .search import search_steps as search_steps
