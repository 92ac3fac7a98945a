# Eight frozen backbones under a small DNN: 64 trainings. See docs/methods.md.
# The paper's 7,030 pictures of 14 words are not public. For a set of that size, add
#   limit.classes=14 limit.per_class=500
title: Frozen backbones with a DNN head
dataset: arsl2018
prepare: {steps: [ahe, sdd, align], size: 128}
split: {ratio: "80:20", method: random, seed: 0}
head: {type: dnn, hidden: [256], dropout: 0.5}
train: {epochs: 200, batch_size: 64, optimizer: adam, lr: 0.001}

sweep:
  - title: Batch size, with 250 hidden units (the paper's Table 5)
    backbone: &backbones [densenet121, resnet152, mobilenetv2, xception, inceptionv3, nasnetlarge, vgg19, vgg16]
    train.batch_size: [16, 32, 64, 128]
    head.hidden: 250
  - title: Hidden layers (Table 6)
    backbone: *backbones
    head.hidden: [[256], [256, 128], [256, 128, 64]]
  - title: The backbones at 80:20 (Tables 7 to 15)
    backbone: *backbones
  - title: The backbones at 70:30 (Table 16)
    backbone: *backbones
    split.ratio: "70:30"
