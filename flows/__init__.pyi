# The public API. `__init__.py` reads this list.
from .public import run_flow as run_flow
from .public import sweep_flow as sweep_flow
