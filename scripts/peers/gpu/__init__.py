"""Times arsl's LibTorch code beside PyTorch on one device. It needs only PyTorch and a compiler."""
