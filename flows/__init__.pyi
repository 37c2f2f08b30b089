# The public API. `__init__.py` reads this list.
from .orchestrate import run_flow as run_flow
from .orchestrate import sweep_flow as sweep_flow
