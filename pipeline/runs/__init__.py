"""A stored run, from the user's inputs to its manifest. `--local` and the flows both take these steps.

reading             the inputs, in a form that is cheap to send
run_job, sweep_job  list the run's parts, each of which is a `_part` module
job                 computes each part, compares with the last run, and publishes
compute             one part: plan its units, compute or take over each, and combine them
"""
