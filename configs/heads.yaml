# The DNN and the stacked autoencoder side by side, on the main study's eight frozen backbones.
title: DNN and autoencoder heads
dataset: arsl2018
prepare: {size: 128}
split: {ratio: "80:20"}
head: {hidden: [256], dropout: 0.5, variant: both}
train: {epochs: 200, patience: 20, batch_size: 64, optimizer: adam, lr: 0.001}

sweep:
  backbone: [densenet121, resnet152, mobilenetv2, xception, inceptionv3, nasnetlarge, vgg19, vgg16]
  head.type: [dnn, autoencoder]
  train.batch_size: [16, 32, 64, 128]
  head.hidden: [[256], [256, 128], [256, 128, 64]]
