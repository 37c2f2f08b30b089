"""A stored run, from the user's inputs to its manifest. `--local` and the flows both take these steps.

run_job, sweep_job  read the inputs, and list the run's parts
job                 computes each part, compares with the last run, and publishes
compute             one part: plan its units, compute or take over each, and combine them
"""
