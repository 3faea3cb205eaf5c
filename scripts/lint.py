"""Runs each linter on the files that it has not yet passed. scripts/lint calls this from the root of the project.

A pass is recorded as an empty file in build/lint/passed/. Its name is a hash of all that the verdict depends on: the
linter's version, options and configuration, and the contents of the file and of the project's files that it includes.
"""
import hashlib
import json
import math
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BUILD = Path("build")
WORK = BUILD / "lint"
PASSED = WORK / "passed"
CORES = len(os.sched_getaffinity(0))
SOURCES_PER_BUNDLE = 24


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")


def project_files(patterns: Sequence[str] = ()) -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns])
    return sorted(file for file in map(Path, set(os.fsdecode(names).split("\0"))) if file.is_file())


def is_shell_script(file: Path) -> bool:
    with file.open("rb") as text:
        return re.match(rb"#!/bin/(ba)?sh|# shellcheck shell", text.readline(80)) is not None


@cache
def content_hash(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@cache
def direct_includes(file: Path) -> list[Path]:
    """The headers that the file includes from the project, or from what the build generates."""
    names = re.findall(r'^\s*#\s*include\s*["<]([^">]+)', file.read_text(errors="replace"), re.MULTILINE)
    candidates = (folder / name for name in names for folder in (file.parent, Path(), BUILD))
    return [Path(os.path.relpath(header)) for header in candidates if header.is_file()]


def with_includes(source: Path) -> set[Path]:
    found, pending = {source}, [source]
    while pending:
        new = set(direct_includes(pending.pop())) - found
        found |= new
        pending += new
    return found


class PassRecord:
    """Knows which files one linter has passed. It hashes them before the linter runs, in case they are being edited."""

    def __init__(self, command: Sequence[str], files: Sequence[Path], inputs_of: Callable[[Path], Iterable[Path]]):
        # The first lines of a version are the same on any processor.
        setting = [*command, *run(command[0], "--version").stdout.splitlines()[:2]]
        self._stamps: dict[Path, Path] = {}
        for file in files:
            contents = [f"{path} {content_hash(path)}" for path in sorted({file, *inputs_of(file)})]
            self._stamps[file] = PASSED / hashlib.sha256("\n".join([*setting, str(file), *contents]).encode()).hexdigest()
        self.unchecked = [file for file in files if not self._stamps[file].exists()]
        print(f"{command[0]}: {len(self.unchecked)} of {len(files)} files to read", flush=True)

    def record_pass(self, files: Iterable[Path]) -> None:
        for file in files:
            self._stamps[file].touch()


def lint(command: Sequence[str], files: Sequence[Path], shared_inputs: Sequence[Path] = ()) -> bool:
    """Runs a linter that is quick enough to read all of its files in one call."""
    passes = PassRecord(command, files, lambda _: shared_inputs)
    if passes.unchecked and subprocess.run([*command, *passes.unchecked]).returncode != 0:
        return False
    passes.record_pass(passes.unchecked)
    return True


@dataclass(frozen=True)
class Unit:
    """Sources that the build compiles together, so that their private names are known not to clash."""

    target: str
    sources: list[Path]


def read_compile_commands() -> tuple[list[Unit], list[str]]:
    """The units of the build, and flags with which any of them compiles."""
    units, flags = [], set()
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace(" -isystem ", " -isystem"))
        flags |= {word for word in words if word.startswith(("-D", "-I", "-isystem", "-include"))}
        file = Path(entry["file"])
        names = re.findall(r'#include "(.*)"', file.read_text()) if file.parent.name == "Unity" else [file]
        target = words[words.index("-o") + 1].partition(".dir/")[0]
        units.append(Unit(target, [Path(os.path.relpath(os.path.realpath(name))) for name in names]))
    return units, [*sorted(flags), "-std=c++20", "-Wall", "-Wextra", "-Wno-missing-field-initializers"]


def deal_into_bundles(units: Sequence[Unit]) -> list[list[Unit]]:
    """clang-tidy spends most of its time in the standard headers, so it is given few and large bundles.

    The units are dealt out in turn. That keeps apart those of one target, whose private names might clash.
    """
    source_count = sum(len(unit.sources) for unit in units)
    count = max(CORES, math.ceil(source_count / SOURCES_PER_BUNDLE), *Counter(unit.target for unit in units).values())
    return [list(units[first::count]) for first in range(min(count, len(units)))]


def tidy_bundle(command: Sequence[str], bundle: Sequence[Unit], file: Path, passes: PassRecord) -> bool:
    sources = [source for unit in bundle for source in unit.sources]
    file.write_text("".join(f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n' for source in sources))
    result = run(*command, file)
    if result.returncode == 0:
        passes.record_pass(sources)
        return True
    compiles = "clang-diagnostic-error" not in result.stdout
    if not compiles and len(bundle) > 1:
        print(f"The sources in {file} do not compile together, so they are read in two halves.", flush=True)
        return all([tidy_bundle(command, half, file, passes) for half in (bundle[::2], bundle[1::2])])
    print(re.sub(r".* generated\.\n", "", result.stdout), end="", flush=True)

    # The sources that have no part in any finding need not be read again.
    named = {Path(os.path.relpath(name)) for name in re.findall(r"^(.+?):\d+:\d+: ", result.stdout, re.MULTILINE)}
    unaffected = [source for source in sources if named.isdisjoint(with_includes(source))]
    if compiles and result.returncode == 1 and unaffected != sources:
        passes.record_pass(unaffected)
    return False


def tidy(files: Sequence[Path]) -> bool:
    units, flags = read_compile_commands()
    (WORK / "compile_flags.txt").write_text("\n".join(flags) + "\n")
    forced_headers = [Path(flag.removeprefix("-include")) for flag in flags if flag.startswith("-include")]
    configuration = [Path(".clang-tidy"), WORK / "compile_flags.txt", *forced_headers]
    command = ["clang-tidy-19", "--quiet", "--config-file=.clang-tidy", "--extra-arg=-Wno-unknown-warning-option"]

    built = {source for unit in units for source in unit.sources}
    passes = PassRecord(command, [file for file in files if file in built], lambda file: [*with_includes(file), *configuration])
    due = [Unit(unit.target, [source for source in unit.sources if source in passes.unchecked]) for unit in units]
    bundles = deal_into_bundles([unit for unit in due if unit.sources])
    with ThreadPoolExecutor(CORES) as pool:
        verdicts = [pool.submit(tidy_bundle, command, bundle, WORK / f"{number}.cpp", passes)
                    for number, bundle in enumerate(bundles)]
    return all(verdict.result() for verdict in verdicts)


def main(patterns: Sequence[str]) -> int:
    if not (BUILD / "compile_commands.json").exists():
        sys.exit("There is no build to lint. Run scripts/test first.")
    everything, chosen = project_files(), project_files(patterns)
    if not chosen:
        sys.exit(f"The project has no file {' or '.join(patterns)}.")
    PASSED.mkdir(parents=True, exist_ok=True)
    code = [file for file in chosen if file.suffix in (".cpp", ".h")]
    python = [file for file in chosen if file.suffix == ".py"]
    # A script may source or import any other in its language, so a change to one has all of them read again.
    verdicts = [
        lint(["shellcheck", "--external-sources"], list(filter(is_shell_script, chosen)),
             list(filter(is_shell_script, everything))),
        lint(["mypy", "--strict", f"--cache-dir={BUILD}/mypy", "--no-error-summary"], python,
             [file for file in everything if file.suffix == ".py"]),
        lint(["pyflakes3"], python),
        lint(["clang-format-19", "--dry-run", "--Werror"], code, [Path(".clang-format")]),
        tidy(code),
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
