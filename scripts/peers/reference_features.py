"""Features from timm and Keras, for tests/zoo.

Usage: reference_features.py CACHE NAME=WEIGHTS...   where WEIGHTS is a checkpoint or "seeded".
Prints a line for each network: a safetensors file with `pictures.SIZE` and `features.SIZE`, whose metadata
names the weights.
"""

import sys
from functools import partial
from pathlib import Path

from checkpoints import KERAS_NAMES, key_of, made_once, script_for, seeded_weights

# Between them, every halving in the networks meets maps of even and of odd size.
SIZES = (96, 77)


def save_reference(name: str, weights: Path, path: Path) -> None:
    # Imported late: cached references should not cost the seconds that these take to load.
    import networks
    import torch
    from safetensors.numpy import save_file

    pictures = {size: networks.drawn_pictures(2, size) for size in SIZES}
    tensors = {f"pictures.{size}": pictures[size].astype("float32") for size in SIZES}
    metadata = {"weights": str(weights)}
    if name in KERAS_NAMES:
        from keras_networks import features

        tensors |= {f"features.{size}": features(name, weights, pictures[size]) for size in SIZES}
    else:
        network = networks.load(name, weights)
        with torch.inference_mode():
            tensors |= {
                f"features.{size}": network(network.normalise(pictures[size])).numpy() for size in SIZES
            }
        record = network.model.pretrained_cfg
        metadata |= {"repository": record["hf_hub_id"], "licence": record["license"]}
    save_file(tensors, path, metadata)


def main() -> None:
    cache = Path(sys.argv[1])
    for request in sys.argv[2:]:
        name, choice = request.split("=", 1)
        weights = seeded_weights(name, cache) if choice == "seeded" else Path(choice)
        folder = cache / f"references-{key_of('reference_features.py', 'networks.py', script_for(name))}"
        # A file in the hub's cache is a link to its hash.
        path = folder / f"{name}-{weights.resolve().stem[:20]}.safetensors"
        print(made_once(path, partial(save_reference, name, weights)))


if __name__ == "__main__":
    main()
