name: adam  # weight decay is an L2 penalty in the loss
