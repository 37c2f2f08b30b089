"""From files, pasted text, shorthand and the catalogue to Paytable values."""
