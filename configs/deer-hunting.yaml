# An MLP on frozen DenseNet169, its settings searched by deer hunting and at random. See docs/methods.md.
title: Deer hunting optimisation of an MLP
dataset: arsl2018
limit: {classes: 5, per_class: 100}
prepare: {size: 128}
split: {ratio: "70:30", method: random}
backbone: densenet169
head: {type: dnn, hidden: [64], dropout: 0, standardise: true}
train: {epochs: 50, batch_size: 32, optimizer: sgd, lr: 0.01, momentum: 0.9, loss: squared_error}

sweep:
  title: The settings above, without a search
  split.seed: [0, 1, 2, 3, 4]   # the paper's five runs

search:
  methods: [deer-hunting, random]
  population: 8
  iterations: 8
  space:
    head.hidden: [8, 256, log]
    head.dropout: [0, 0.7]
    train.lr: [0.0001, 0.3, log]
    train.momentum: [0, 0.98]
    train.weight_decay: [0.000001, 0.1, log]
