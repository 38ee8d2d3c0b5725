from .build import train as train
from .model_file import load_model as load_model
from .model_file import model_contents as model_contents
from .model_file import model_from as model_from
from .model_file import model_index_v2 as model_index_v2
from .model_file import save_model as save_model
from .model_file import sharing_caution as sharing_caution
from .symmetry import suggest_mirror_pairs as suggest_mirror_pairs
