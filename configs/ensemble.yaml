# Twelve retrained networks vote, over ten folds of the letters and digits together. See docs/methods.md.
# For one 90:10 split in place of the folds, add split.folds=0 split.ratio=90:10.
title: Twelve networks vote
dataset: [arsl2018, digits]
prepare: {size: 96, grey: true}   # the letters are grey, so colour alone would give the digits away
split: {method: random, folds: 10}
finetune: {from: stem}
head: {type: dnn, hidden: [], dropout: 0}
train: {epochs: 4, batch_size: 32, optimizer: adam, lr: 0.0003, schedule: cosine, warmup: 0.2}
vote: [hard, soft]

sweep:
  title: The members
  backbone:
    [mobilenet, vgg16, vgg19, resnet50, inceptionv3, xception, inceptionresnetv2, densenet121, densenet169,
     densenet201, nasnetlarge, nasnetmobile]
