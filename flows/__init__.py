"""Prefect flows that run the pipeline's jobs on Dask. Nothing else imports either library.

A flow is imported when it is first used, so that a server can be starting while Prefect loads.
"""

import pkgutil

import lazy_loader

from .environment import prepare_environment

prepare_environment()

__path__ = pkgutil.extend_path(__path__, __name__)  # Or we would hide a user's flows/ that has no __init__.py.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
