"""A stored run, from the user's inputs to its manifest. `--local` and the flows both take these steps.

starting, history   the public functions that make runs, and those that read them
reading             the inputs, in a form that is cheap to send
run_job, sweep_job  list the run's parts
each_paytable       the part that most of them are. Each `_part` module gives it a function, or is a part of its own
job                 computes each part, compares with the last run, and publishes
compute             one part: plan its units, compute or take over each, and combine them
summary, report     what the user is told, and the HTML pages
"""
