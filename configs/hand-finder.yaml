# A detector of one class, for `arsl translate`. Give it any YOLO dataset of signs with dataset=NAME-OR-PATH.
title: A hand finder
task: detect
dataset: arsl21l
prepare: {size: 160}
backbone: mobilenetv2
finetune: {from: stage5}
detector: {one_class: true, class_gain: 1, nms_iou: 0.5}
train:
  epochs: 7
  epoch_size: 1512
  batch_size: 16
  optimizer: adamw
  lr: 0.002
  weight_decay: 0.05
  schedule: cosine
  warmup: 0.5
# Hands in a video are smaller than in a dataset's photos, turned any way, and often absent.
augment:
  mosaic: 0.5
  empty: 0.15
  background: 0.7
  hue: 0.04
  colour: 0.9
  brightness: 0.4
  contrast: 0.3
  gamma: 0.4
  blur: 0.01
  shift: 0.2
  zoom: 0.6
  rotation: 30
  stretch: 0.2
  mirror: 0.5
