"""Each job's steps, from the user's inputs to a published run. `--local` and the flows both call these."""
