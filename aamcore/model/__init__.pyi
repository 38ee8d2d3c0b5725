from .appearance_settings import AppearanceSettings as AppearanceSettings
from .exemplar import Exemplar as Exemplar
from .file import load_model as load_model
from .file import save_model as save_model
from .model import Model as Model
from .settings import Settings as Settings
