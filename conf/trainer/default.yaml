name: default
accelerator: auto  # or cpu, gpu
checkpoint: false  # true: the final network also writes model.ckpt, a Lightning checkpoint
