# What C3x, CBAM and self-attention change at one small budget: about two core-minutes a run.
title: The detector's switches at an equal budget
task: detect
dataset: arsl21l
prepare: {size: 128}
backbone: mobilenetv2
finetune: {from: stage6}
detector: {class_gain: 1.5}
train:
  epochs: 5
  epoch_size: 1512
  batch_size: 16
  optimizer: adamw
  lr: 0.002
  weight_decay: 0.05
  schedule: cosine
  warmup: 0.3
augment: {colour: 0.3, brightness: 0.2, shift: 0.1, zoom: 0.2, mirror: 0.5}

sweep:
  - title: Plain, twice
    seed: [0, 1]
  - title: With C3x
    detector.c3x: [true]
  - title: With CBAM
    detector.cbam: [true]
  - title: With self-attention
    detector.attention: [true]
  - title: With all three
    detector: {c3x: [true], cbam: [true], attention: [true]}
