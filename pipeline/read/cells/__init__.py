"""The one way from a file's bytes to cells of text, for paytables, hand logs and floors.

sheets    any file as rows of cells: CSV with any separator, Markdown, aligned text, a web page or a workbook
headed    a sheet whose columns are known by their headings: floors, hand logs and rows of paytables
arrow     such a table as Arrow columns, where it may have a million rows
"""
