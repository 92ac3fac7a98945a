# Needs no dataset: the pictures are drawn, and ResNet18 is a 47 MB download.
title: Quickstart on drawn hands
dataset: demo
prepare: {size: 128}
split: {ratio: "80:20"}
backbone: resnet18
head: {type: dnn, hidden: [256], dropout: 0.5}
train: {epochs: 100, batch_size: 64, optimizer: adam, lr: 0.001}

sweep:
  - title: Batch size
    train.batch_size: [16, 32, 64, 128]
  - title: Hidden layers
    head.hidden: [[256], [256, 128], [256, 128, 64]]
  - title: Split ratio
    split.ratio: ["80:20", "70:30"]
