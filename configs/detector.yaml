# The YOLO detector with attention, and its ablation. It needs a GPU. See docs/methods.md.
title: A YOLO detector with attention
task: detect
dataset: arsl21l
prepare: {size: 640}
backbone: yolo
detector: {size: n}
train: {epochs: 15, batch_size: 24, optimizer: adam, lr: 0.0003}
augment:
  mosaic: 1
  mosaic_off: 5
  hue: 0.015
  colour: 0.7
  brightness: 0.4
  shift: 0.1
  zoom: 0.5
  mirror: 0.5

sweep:
  - title: Plain, and with C3x
    detector.c3x: [false, true]
  - title: With CBAM
    detector.cbam: [true]
  - title: With self-attention
    detector.attention: [true]
  - title: The paper's variant
    detector: {c3x: [true], cbam: [true], attention: [true]}
