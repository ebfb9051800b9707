"""What the clusters are: in words, in tables, in plots and on one page."""

REPORT_FILES = ("report.html", "clusters.csv", "description.csv")
"""What the report adds to an output folder."""
