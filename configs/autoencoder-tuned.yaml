# The data, split and head of autoencoder.yaml, with larger pictures and AdamW on a cosine schedule.
title: A stacked autoencoder on a fine-tuned backbone, with a tuned optimiser
dataset: arsl2018
limit: {per_class: 1000}
prepare: {size: 64}
split: {ratio: "70:20:10", method: random}
backbone: efficientnetb3
finetune: {from: stem}
head: {type: autoencoder, hidden: [786, 384, 174], variant: both, dropout: 0}
train:
  epochs: 7
  batch_size: 64
  optimizer: adamw
  lr: 0.001
  weight_decay: 0.01
  schedule: cosine
  warmup: 0.3
  label_smoothing: 0.1
augment: {shift: 0.05, brightness: 0.2, rotation: 5, zoom: 0.05}
