"""The set-up's logic, on a CmdStan of the test's own whose makefile only copies the source."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from forecast_platform.domain.errors import ForecastError
from forecast_platform.pooling import toolchain

MAKEFILE = "%: %.stan\n\techo built >> builds\n\tcp $< $@\n\tgrep -v broken $<\n"


@pytest.fixture
def cmdstan(tmp_path, monkeypatch):
    (tmp_path / "makefile").write_text(MAKEFILE)
    monkeypatch.setenv("CMDSTAN", str(tmp_path))
    monkeypatch.setenv("FORECAST_CACHE", str(tmp_path / "cache"))
    return tmp_path


def test_a_model_is_built_once_for_each_text_however_many_ask(cmdstan):
    source = cmdstan / "model.stan"
    for text in ("one", "two", "one"):
        source.write_text(text)
        with ThreadPoolExecutor() as threads:
            assert [built.read_text() for built in threads.map(toolchain.executable, [source] * 3)] == [text] * 3
    assert (cmdstan / "builds").read_text().split() == ["built"] * 2


def test_what_a_failed_build_leaves_is_never_used(cmdstan):
    source = cmdstan / "model.stan"
    source.write_text("broken")
    for _ in range(2):
        with pytest.raises(ForecastError, match=r"could not compile model\.stan"):
            toolchain.executable(source)
    source.write_text("mended")
    built = toolchain.executable(source)
    assert [path for path in (cmdstan / "cache").rglob("model*") if path.is_file()] == [built]


def test_a_wrong_cmdstan_is_named(cmdstan):
    (cmdstan / "makefile").unlink()
    with pytest.raises(ForecastError, match="holds no CmdStan"):
        toolchain.toolchain()


@pytest.mark.parametrize(("system", "package", "command"), [("Linux", "gxx", "g++"), ("Darwin", "clangxx", "clang++")])
def test_the_compiler_suits_the_system(tmp_path, monkeypatch, system, package, command):
    asked = []
    monkeypatch.delenv("CMDSTAN", raising=False)
    monkeypatch.setattr(toolchain.platform, "system", lambda: system)
    monkeypatch.setattr(toolchain, "conda_prefix", lambda name, packages: asked.extend(packages) or tmp_path)
    assert toolchain.toolchain()[1]["CXX"] == str(tmp_path / "bin" / command)
    assert package in asked
