# Learns the target from the table's own columns.
name: raw
