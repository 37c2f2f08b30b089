"""Every server that a test starts loads this. Collecting garbage while they import takes a third of their time."""

import gc

gc.set_threshold(200_000, 20, 20)
