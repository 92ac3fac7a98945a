# What each preparation step does to accuracy. Try split.method=random too.
title: AHE, SDD and alignment, one at a time
dataset: digits
prepare: {size: 128}
backbone: mobilenetv2
train: {epochs: 50}

sweep:
  - title: The steps
    prepare.steps: [[], [ahe], [sdd], [align], [sdd, align], [ahe, sdd, align]]
    seed: &seeds [0, 1, 2]
  - title: Cropping around the hand without turning it
    prepare.steps: [[align], [sdd, align]]
    prepare.rotate: false
    seed: *seeds
