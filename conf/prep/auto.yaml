# physics where the table has a problem, raw otherwise.
name: auto
