name: adamw  # weight decay shrinks the weights directly
