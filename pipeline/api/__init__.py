"""One function, and one result, for each thing that a user can ask. `pipeline` exports them.

The commands and the web app only parse, call one of these, and show what comes back.
"""
