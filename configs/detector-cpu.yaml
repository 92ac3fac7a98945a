# A detector that trains on two cores within an hour. Give it any YOLO dataset with dataset=NAME-OR-PATH.
title: A sign detector for a CPU
task: detect
dataset: arsl21l
prepare: {size: 192}
backbone: mobilenetv2
finetune: {from: stage4}
detector: {class_gain: 1.5}
train:
  epochs: 22
  epoch_size: 1512
  batch_size: 16
  optimizer: adamw
  lr: 0.0015
  weight_decay: 0.05
  schedule: cosine
  warmup: 1
  averaging: 1
augment:
  mosaic: 0.1
  mosaic_off: 6
  hue: 0.02
  colour: 0.5
  brightness: 0.3
  contrast: 0.2
  gamma: 0.3
  shift: 0.1
  zoom: 0.4
  rotation: 10
  stretch: 0.1
  mirror: 0.5
