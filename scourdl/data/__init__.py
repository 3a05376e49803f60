"""Reading tables and sites, units, and the named data sets."""

from scourdl.data.named import NAMES, named_table
from scourdl.data.reader import FieldError
from scourdl.data.sites import blank_schema, read_site, read_sites
from scourdl.data.table import Column, Reading, Schema, Sites, Table
from scourdl.data.training import read_table
from scourdl.data.units import in_unit

__all__ = [
    "NAMES",
    "Column",
    "FieldError",
    "Reading",
    "Schema",
    "Sites",
    "Table",
    "blank_schema",
    "in_unit",
    "named_table",
    "read_site",
    "read_sites",
    "read_table",
]
