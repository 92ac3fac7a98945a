# EfficientNetB3 under a densely connected stacked autoencoder, with the paper's ablations. See docs/methods.md.
# For a frozen backbone, add finetune.from= (with nothing after the sign).
title: A stacked autoencoder on a fine-tuned backbone
dataset: arsl2018
limit: {per_class: 1000}
prepare: {size: 32}
split: {ratio: "70:20:10", method: random}
backbone: efficientnetb3
finetune: {from: stem}
head: {type: autoencoder, hidden: [786, 384, 174], variant: both, dropout: 0}
train: {epochs: 20, batch_size: 32, optimizer: sgd, momentum: 0.9, lr: 0.001}
augment: {shift: 0.1, brightness: 0.2, rotation: 10, zoom: 0.1}

sweep:
  - title: Each backbone with the autoencoder (the paper's Table 3)
    backbone: &backbones
      [mobilenetv2, densenet121, nasnetmobile, efficientnetb0, efficientnetv2b0, efficientnetv2b1, efficientnetb3]
  - title: Each backbone alone (Table 3)
    backbone: *backbones
    head: {type: dnn, hidden: [[]]}
  - title: Encoder, decoder or both (Table 4)
    head.variant: [encoder, decoder, both]
  - title: Without augmentation
    augment: {shift: 0, brightness: 0, rotation: 0, zoom: 0}
