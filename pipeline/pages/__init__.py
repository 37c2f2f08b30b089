"""Blocks as HTML: the templates, styles and plots that a saved page, the web app and the report share."""
