"""Figures, tables and the HTML page. This folder draws results and computes none."""
