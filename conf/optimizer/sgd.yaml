name: sgd  # with momentum 0.9
learning_rate: 0.05  # plain gradients take shorter steps than normalised ones
