"""Which outside network each backbone is, and where the peers keep what they compute once."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

TIMM_NAMES = {
    "densenet121": "densenet121.tv_in1k",
    "densenet169": "densenet169.tv_in1k",
    "densenet201": "densenet201.tv_in1k",
    "efficientnetb0": "tf_efficientnet_b0.aa_in1k",
    "efficientnetb3": "tf_efficientnet_b3.aa_in1k",
    "efficientnetv2b0": "tf_efficientnetv2_b0.in1k",
    "efficientnetv2b1": "tf_efficientnetv2_b1.in1k",
    "inceptionresnetv2": "inception_resnet_v2.tf_in1k",
    "inceptionv3": "inception_v3.tf_in1k",
    "mobilenet": "mobilenetv1_100.ra4_e3600_r224_in1k",
    "mobilenetv2": "mobilenetv2_100.ra_in1k",
    "nasnetlarge": "nasnetalarge.tf_in1k",
    "resnet18": "resnet18.a1_in1k",
    "resnet50": "resnet50.a1_in1k",
    "resnet152": "resnet152.tv_in1k",
    "vgg16": "vgg16.tv_in1k",
    "vgg19": "vgg19.tv_in1k",
}
KERAS_NAMES = {"nasnetmobile": "NASNetMobile", "xception": "Xception"}


def key_of(*scripts: str) -> str:
    """Changes with these scripts and with the environment."""
    files = [Path(__file__).parent / name for name in (*scripts, "checkpoints.py", "environment.yml")]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def script_for(name: str) -> str:
    return "keras_networks.py" if name in KERAS_NAMES else "networks.py"


def made_once(path: Path, make: Callable[[Path], object]) -> Path:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"partial-{os.getpid()}-{path.name}")
        make(partial)
        partial.rename(path)
    return path


def seeded_weights(name: str, cache: Path) -> Path:
    """A file in the format of the makers' checkpoint."""

    def make(path: Path) -> None:
        # Imported late: a cached file should not cost the seconds that these take to load.
        if name in KERAS_NAMES:
            from keras_networks import save_seeded
        else:
            from networks import save_seeded
        save_seeded(name, path)

    folder = cache / f"seeded-{key_of(script_for(name))}"
    return made_once(folder / (name + (".h5" if name in KERAS_NAMES else ".safetensors")), make)
