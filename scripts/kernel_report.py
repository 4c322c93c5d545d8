#!/usr/bin/env python3
"""Builds the library for each architecture named, such as sm_80 or gfx942, and sums up what its kernels take."""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

PTXAS = re.compile(
    r"Function properties for (?P<name>\S+)\n.*?(?P<spilled>\d+) bytes spill stores.*\n"
    r".*Used (?P<registers>\d+) registers(?:.*?(?P<shared>\d+) bytes smem)?"
)
CLANG = re.compile(
    r"Function Name: (?P<name>\S+).*?remark: +VGPRs: (?P<registers>\d+).*?"
    r"VGPRs Spill: (?P<spilled>\d+).*?LDS Size \[bytes/block\]: (?P<shared>\d+)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Kernel:
    name: str
    registers: int
    spilled_bytes: int
    static_shared_bytes: int


def build_log(architecture: str) -> str:
    if architecture.startswith("sm_"):
        options = [
            "-DPSORT_ENABLE_CUDA=ON",
            f"-DCMAKE_CUDA_ARCHITECTURES={architecture[3:]}-real",
            "-DCMAKE_CUDA_FLAGS=-Xptxas=-v",
        ]
    else:
        options = [
            "-DPSORT_ENABLE_HIP=ON",
            f"-DCMAKE_HIP_ARCHITECTURES={architecture}",
            "-DCMAKE_HIP_FLAGS=-Rpass-analysis=kernel-resource-usage",
        ]
    # Host code is beside the point, and one job at a time keeps the lines of each report together.
    options += ["-DCMAKE_CXX_FLAGS_RELEASE=-O0", "-DPSORT_ENABLE_MPI=OFF", "-DPSORT_WARNINGS_AS_ERRORS=ON"]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, *options], check=True, stdout=subprocess.DEVNULL)
        command = ["cmake", "--build", folder, "--parallel", "1"]
        built = subprocess.run(command, check=False, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if built.returncode != 0:
        sys.exit(built.stdout)
    return built.stdout


def kernels_in(log: str, architecture: str) -> list[Kernel]:
    pattern, spill_unit = (PTXAS, 1) if architecture.startswith("sm_") else (CLANG, 4)
    return [
        Kernel(found["name"], int(found["registers"]), spill_unit * int(found["spilled"]), int(found["shared"] or 0))
        for found in pattern.finditer(log)
        if "toolkit" not in found["name"]  # Those are CUB's.
    ]


def summarise(architecture: str, kernels: list[Kernel]) -> None:
    spilling = sorted((each for each in kernels if each.spilled_bytes > 0), key=lambda each: -each.spilled_bytes)
    print(
        f"{architecture}: {len(kernels)} kernels, with up to {max(each.registers for each in kernels)} registers and "
        f"{max(each.static_shared_bytes for each in kernels)} bytes of static shared memory; {len(spilling)} spill"
    )
    for each in spilling:
        print(f"  {each.spilled_bytes:5} bytes at {each.registers} registers: {each.name}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for wanted in sys.argv[1:]:
        summarise(wanted, kernels_in(build_log(wanted), wanted))
