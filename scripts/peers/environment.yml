# The outside references for tests and benchmarks. The product never needs them.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.13=cpu*
  - torchvision
  - timm
  - keras=3
  - h5py
  - scikit-learn
  - mypy
  - pip
  - pip:
      - opencv-python-headless
      - openvino
      - onnxruntime
      - onnx
      - nncf
      - pycocotools
