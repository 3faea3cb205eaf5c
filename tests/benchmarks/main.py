"""Prints the tables of docs/reference/performance.md. All of them take about an hour."""
import argparse
import tempfile
from pathlib import Path

import families
import growth
import hand_written
import peers
import scaling
import solving

PARTS = {part.__name__: part for part in
         (hand_written.baselines, peers.prism, solving.solving, peers.heron, families.families, scaling.cores,
          scaling.cluster, scaling.searches, growth.growth)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--models", type=Path, default=Path(), metavar="FOLDER",
                        help="a copy of the Quantitative Verification Benchmark Set, for baselines, prism and cores, "
                             "and of PRISM's examples, for solving")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only:
            PARTS[name](arguments.models, Path(scratch))


if __name__ == "__main__":
    main()
