"""Compiles bridge.cpp and the parts of arsl that need only LibTorch, against the installed PyTorch."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch.utils import cpp_extension

ROOT = Path(__file__).resolve().parents[3]
SOURCES = {
    "core": "parallel progress",
    "graph": "builder parameters shapes surgery",
    "zoo": "densenet mobilenet resnet vgg",
    "learn": "head",
    "libtorch": "detection_loss step_runner torch_engine torch_learner torch_network transfer",
}


def build_bridge(with_cuda: bool) -> Path:
    """Compiles again only after a source has changed."""
    folder = ROOT / "build" / f"gpu-benchmark-{torch.__version__}-{'cuda' if with_cuda else 'cpu'}"
    program = folder / "bridge"
    sources = [Path(__file__).with_name("bridge.cpp")]
    sources += [
        ROOT / "lib" / part / f"{name}.cpp" for part, names in SOURCES.items() for name in names.split()
    ]
    changed = max(path.stat().st_mtime for path in [*sources, *ROOT.glob("lib/**/*.h")])

    folder.mkdir(parents=True, exist_ok=True)
    device_type = "cuda" if with_cuda else "cpu"
    compiler = [os.environ.get("CXX", "g++"), "-std=c++20", "-O2", "-fopenmp", "-ffunction-sections"]
    flags = [f"-I{ROOT / 'lib'}", *(f"-isystem{path}" for path in cpp_extension.include_paths(device_type))]
    flags += ["-DFMT_HEADER_ONLY", "-DARSL_WITH_CPU_KERNELS=0", f"-DARSL_WITH_CUDA={with_cuda:d}"]

    def compile_one(source: Path) -> Path:
        compiled = folder / f"{source.stem}.o"
        if not compiled.exists() or compiled.stat().st_mtime < changed:
            subprocess.run([*compiler, *flags, "-c", source, "-o", compiled], check=True)
        return compiled

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        objects = list(pool.map(compile_one, sources))
    # Unused functions are dropped, and with them their calls into the rest of arsl.
    linking = ["-Wl,--gc-sections,--no-as-needed,--allow-shlib-undefined", "-ltorch", "-ltorch_cpu", "-lc10"]
    linking += ["-ltorch_cuda", "-lc10_cuda", "-lcudart"] if with_cuda else []
    paths = cpp_extension.library_paths(device_type)
    # Conda's folder holds only links, and LibTorch finds what it needs beside the real files.
    for path in [(Path(paths[0]) / "libtorch.so").resolve().parent, *paths]:
        linking += [f"-L{path}", f"-Wl,-rpath,{path}"]
    subprocess.run([*compiler, *objects, *linking, "-o", program], check=True)
    return program
