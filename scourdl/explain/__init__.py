"""What a table holds and why a model predicts as it does, as tables in the user's units."""
