"""Every kind of batch work takes one path: plan units, compute each on an executor, combine.

`work` defines that path, `execute` and `stored` walk it, and each other module is one part of a run.
"""
