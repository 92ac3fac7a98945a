"""Saves a picture in the forms that users bring, beside Pillow's upright RGB reading of each."""

import sys
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

MODES = {
    "jpg": ["RGB", "L", "CMYK"],
    "png": ["L", "LA", "P", "RGBA", "1"],
    "tiff": ["P", "RGBA", "CMYK"],
    "webp": ["RGBA"],
    "bmp": ["P"],
    "gif": ["P"],
}


def main() -> None:
    source = Image.open(sys.argv[1])
    saved, plain = Path(sys.argv[2], "saved"), Path(sys.argv[2], "plain")
    saved.mkdir(parents=True)
    plain.mkdir()
    for extension, modes in MODES.items():
        for mode in modes:
            source.convert(mode).save(saved / f"{mode}.{extension}")
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    for extension in ["jpg", "png", "webp", "tiff"]:
        source.save(saved / f"turned.{extension}", exif=turned)
    for file in saved.iterdir():
        with file.open("rb") as stream:
            ImageOps.exif_transpose(Image.open(stream)).convert("RGB").save(plain / f"{file.name}.png")


if __name__ == "__main__":
    main()
