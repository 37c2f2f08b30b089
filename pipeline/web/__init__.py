"""The web app. Each route calls the Python API, and answers in JSON or with a piece of a page. It knows no game."""
