name: local
workers: null  # one for each core
