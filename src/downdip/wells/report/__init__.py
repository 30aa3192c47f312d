"""The steering report: one prepared view, drawn as HTML and as PDF."""
