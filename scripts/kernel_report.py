#!/usr/bin/env python3
"""kernel_report.py ARCHITECTURE...: compiles the library's kernels for each, such as sm_80 or gfx942, and sums up
their registers, static shared memory, occupancy and spills. The compilers' own reports stay in build/kernel_report."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PSORT_BUILD_DIR", ROOT / "build/kernel_report")).resolve()
JOBS = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count() or 1))


@dataclass(frozen=True)
class Processor:
    """One SM of an NVIDIA GPU, with the limits of the toolkit's cuda_occupancy.h."""

    ptx: int  # The architecture whose PTX it takes.
    warps: int
    blocks: int
    shared_kib: int
    reserved_bytes: int = 1024  # Of shared memory, for each block.

    def resident_blocks(self, warps: int, registers: int, shared_bytes: int) -> int:
        # Each quarter of an SM has 512 registers for a lane, and gives them out in eights.
        warps_by_registers = 4 * (512 // (8 * -(-registers // 8)))
        blocks_by_memory = self.shared_kib * 1024 // max(shared_bytes + self.reserved_bytes, 1)
        return min(self.blocks, min(self.warps, warps_by_registers) // warps, blocks_by_memory)


NVIDIA = {
    "sm_75": Processor(75, 32, 16, 64, 0),
    "sm_80": Processor(80, 64, 32, 164),
    "sm_86": Processor(86, 48, 16, 100),
    "sm_89": Processor(86, 48, 24, 100),
    "sm_90": Processor(90, 64, 32, 228),
    "sm_100": Processor(100, 64, 32, 228),
    "sm_120": Processor(120, 48, 24, 100),
}

LAUNCH_BOUND = re.compile(r"\.entry (?P<name>\w+)\([^{]*?\.maxntid (?P<threads>\d+)")
PTXAS = re.compile(
    r"Compiling entry function '(?P<name>\w+)'.*\n.*\n.*?(?P<spilled>\d+) bytes spill stores.*\n"
    r".*Used (?P<registers>\d+) registers(?:.*?(?P<shared>\d+) bytes smem)?"
)
CLANG = re.compile(
    r"Function Name: (?P<name>\S+).*?remark: +VGPRs: (?P<registers>\d+).*?\[waves/SIMD\]: (?P<waves>\d+).*?"
    r"VGPRs Spill: (?P<spilled>\d+).*?LDS Size \[bytes/block\]: (?P<shared>\d+)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Kernel:
    name: str
    registers: int
    spilled_bytes: int
    static_shared_bytes: int
    # On one processor, in blocks as large as the launch bounds allow. No compiler knows the dynamic shared memory.
    resident_threads: int


def run(*command: str | Path) -> str:
    done = subprocess.run(command, check=False, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout)
    return done.stdout


@cache
def compile_kernels(language: str, target: str) -> dict[Path, str]:
    """Compiles the device code of each file with the library's own flags. Gives the outputs and the messages."""
    folder = BUILD / target
    options = [f"-DPSORT_ENABLE_{each}={each == language}" for each in ("CUDA", "HIP", "MPI")]
    options += [f"-DCMAKE_{language}_ARCHITECTURES={target}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    run("cmake", "-S", ROOT, "-B", folder, *options, *os.environ.get("PSORT_CMAKE_OPTIONS", "").split())
    flags = ["-ptx"] if language == "CUDA" else ["-c", "--offload-device-only", "-Rpass-analysis=kernel-resource-usage"]

    def compile_file(entry: dict[str, str]) -> tuple[Path, str]:
        command = shlex.split(entry["command"])
        output = folder / command[command.index("-o") + 1]
        output = output.with_suffix(".ptx") if language == "CUDA" else output
        output.parent.mkdir(parents=True, exist_ok=True)
        command[command.index("-o") + 1] = str(output)
        return output, run("env", "-C", folder, *(each for each in command if each != "-c"), *flags)

    # The kernels under platform/ are the vendor's.
    entries = json.loads((folder / "compile_commands.json").read_text())
    with ThreadPoolExecutor(JOBS) as pool:
        return dict(
            pool.map(compile_file, (each for each in entries if re.search(r"backends/gpu/.*\.cu$", each["file"])))
        )


def nvidia_kernels(architecture: str) -> list[Kernel]:
    processor = NVIDIA[architecture]
    files = compile_kernels("CUDA", f"{processor.ptx}-virtual")
    with ThreadPoolExecutor(JOBS) as pool:
        report = "".join(pool.map(partial(run, "ptxas", "-v", f"-arch={architecture}", "-o", os.devnull), files))
    (BUILD / f"{architecture}.txt").write_text(report)
    bounds = {name: int(threads) for file in files for name, threads in LAUNCH_BOUND.findall(file.read_text())}
    kernels = []
    for found in PTXAS.finditer(report):
        threads, registers, shared = bounds[found["name"]], int(found["registers"]), int(found["shared"] or 0)
        resident = threads * processor.resident_blocks(-(-threads // 32), registers, shared)
        kernels.append(Kernel(found["name"], registers, int(found["spilled"]), shared, resident))
    return kernels


def amd_kernels(architecture: str) -> list[Kernel]:
    report = "".join(compile_kernels("HIP", architecture).values())
    (BUILD / f"{architecture}.txt").write_text(report)
    # A compute unit of gfx9 has four SIMDs, whose wavefronts have 64 lanes.
    return [
        Kernel(
            each["name"],
            int(each["registers"]),
            4 * int(each["spilled"]),
            int(each["shared"]),
            256 * int(each["waves"]),
        )
        for each in CLANG.finditer(report)
    ]


def readable(kernel: Kernel) -> str:
    name = re.sub(r"psort::|detail::|gpu::|\(anonymous namespace\)::", "", run("c++filt", "-p", kernel.name))
    return name.strip()


def summarise(architecture: str, kernels: list[Kernel]) -> None:
    spilling = sorted((each for each in kernels if each.spilled_bytes > 0), key=lambda each: -each.spilled_bytes)
    by_occupancy = sorted(kernels, key=lambda each: each.resident_threads)
    print(
        f"{architecture}: {len(kernels)} kernels, with up to {max(each.registers for each in kernels)} registers and "
        f"{max(each.static_shared_bytes for each in kernels)} bytes of static shared memory\n"
        f"  Threads on a processor: {by_occupancy[len(kernels) // 2].resident_threads} in the median, and at least "
        f"{by_occupancy[0].resident_threads}, in {readable(by_occupancy[0])}\n"
        f"  Kernels that spill: {len(spilling)}"
    )
    for each in spilling:
        print(f"  {each.spilled_bytes:6} bytes at {each.registers} registers: {readable(each)}")
    sys.stdout.flush()


if __name__ == "__main__":
    if len(sys.argv) < 2 or not all(each in NVIDIA or each.startswith("gfx9") for each in sys.argv[1:]):
        sys.exit(f"{__doc__}\nIt knows {', '.join(NVIDIA)} and the gfx9 family.")
    for wanted in sys.argv[1:]:
        summarise(wanted, nvidia_kernels(wanted) if wanted in NVIDIA else amd_kernels(wanted))
