"""CmdStan, its compiler and the compiled models, installed once per user.

Each is built under a lock and counts only once a last, atomic step has marked it whole. Whatever a killed process
left behind is therefore never used, and is cleared by the next attempt.
"""

import asyncio
import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from forecast_platform.domain.bundled import bundled
from forecast_platform.domain.errors import ForecastError

CMDSTAN_VERSION = "2.39"
COMPILERS = {"Linux": ("gxx", "g++", "gcc"), "Darwin": ("clangxx", "clang++", "clang")}
"""For each system: conda-forge's compiler package, its command, and the name that Stan's makefiles give its kind."""


def cache_folder() -> Path:
    """Where this user's toolchain and compiled models live."""
    return Path(os.environ.get("FORECAST_CACHE") or user_cache_path("forecast-platform")) / "stan"


def _compiler() -> tuple[str, str, str]:
    if platform.system() not in COMPILERS:
        raise ForecastError(f"CmdStan installs itself on Linux and macOS only; on {platform.system()}, set CMDSTAN")
    return COMPILERS[platform.system()]


def _install(prefix: Path) -> None:
    import rattler

    async def solve_and_install() -> None:
        packages = [f"cmdstan {CMDSTAN_VERSION}.*", _compiler()[0], "make"]
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, show_progress=sys.stderr.isatty())

    print(f"Installing CmdStan {CMDSTAN_VERSION} and its compiler from conda-forge (once)", file=sys.stderr)
    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors have no common base class
        cause = " ".join(str(error).split())
        raise ForecastError(f"could not install CmdStan ({cause}); retry, or set CMDSTAN to your own") from error


def _toolchain() -> tuple[Path, dict[str, str]]:
    """CmdStan's folder, installed if need be, and the variables that building with it needs."""
    if own := os.environ.get("CMDSTAN"):
        if not (Path(own) / "makefile").is_file():
            raise ForecastError(f"CMDSTAN is {own}, which holds no CmdStan; correct it or unset it")
        return Path(own).resolve(), {}
    prefix = cache_folder() / f"cmdstan-{CMDSTAN_VERSION}-{platform.machine()}"
    whole = prefix / ".installed"
    if not whole.exists():
        with FileLock(f"{prefix}.lock"):
            if not whole.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                _install(prefix)
                whole.touch()
    _, command, kind = _compiler()
    return prefix / "bin" / "cmdstan", {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}",
        "CXX": str(prefix / "bin" / command),
        "CXX_TYPE": kind,
        "TBB_CXX_TYPE": kind,
        "CONDA_PREFIX": str(prefix),
    }


def executable(source: Path) -> Path:
    """The compiled program of a Stan file, built on first use and kept under a hash of its text and toolchain."""
    cmdstan, variables = _toolchain()
    digest = hashlib.sha256(source.read_bytes() + bytes(cmdstan)).hexdigest()[:16]
    program = cache_folder() / "models" / f"{source.stem}-{digest}"
    if program.exists():
        return program
    with FileLock(cache_folder() / "compile.lock"):  # One at a time: all builds share CmdStan's own object files.
        if not program.exists():
            print(f"Compiling {source.name} (once; a minute or so)", file=sys.stderr)
            build = cache_folder() / "build"
            shutil.rmtree(build, ignore_errors=True)
            build.mkdir()
            shutil.copyfile(source, build / source.name)
            command = ["make", "-s", str(build / source.stem), "O=1"]
            made = subprocess.run(command, cwd=cmdstan, env=os.environ | variables, capture_output=True, text=True)
            if made.returncode:
                (build / "log").write_text(made.stdout + made.stderr, encoding="utf-8")
                raise ForecastError(f"could not compile {source.name}; the compiler's output is in {build / 'log'}")
            program.parent.mkdir(exist_ok=True)
            (build / source.stem).replace(program)
            shutil.rmtree(build)
    return program


if __name__ == "__main__":
    try:
        for file in sorted(bundled("stan").glob("*.stan")):
            executable(file)
    except ForecastError as failure:
        sys.exit(str(failure))
