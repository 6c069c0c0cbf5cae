"""Turns the folder of a `mentalese compare` into one HTML page."""
import argparse
import sys
from pathlib import Path

import matplotlib

from page import render
from results import read_results


def main() -> None:
    """Writes the report, or exits with one message."""
    parser = argparse.ArgumentParser(prog="report", description=__doc__)
    parser.add_argument("folder", type=Path, help="the --out of a comparison")
    parser.add_argument("--out", type=Path,
                        help="the page (default: FOLDER/report.html)")
    arguments = parser.parse_args()
    page = arguments.out or arguments.folder / "report.html"
    # A name with dollar signs in it is text, and not a formula.
    matplotlib.rcParams.update({
        "text.parse_math": False, "font.size": 9,
        "axes.spines.top": False, "axes.spines.right": False})
    try:
        results = read_results(arguments.folder)
        page.write_text(render(results), encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"report: {arguments.folder}: {error}")
    print(f"The report is {page}")


if __name__ == "__main__":
    main()
