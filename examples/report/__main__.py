"""Turns the folder of a comparison into an HTML page, and SVG figures."""
import argparse
import os
import sys
from pathlib import Path

from gallery import Gallery
from page import TITLE, render
from results import read_results


def check_replaceable(page: Path) -> None:
    """Only an earlier report, or an empty file, may be replaced."""
    if page.is_file() and page.stat().st_size > 0:
        with page.open("rb") as file:
            if f"\n<title>{TITLE}".encode() not in file.read(400):
                raise ValueError(f"{page} is not a report, and would be "
                                 "replaced; choose another --out")


def is_pipe(page: Path) -> bool:
    """Whether it is there, and is no ordinary file."""
    return page.exists() and not page.is_file()


def write_page(page: Path, text: str) -> None:
    """Writes a file whole or not at all; a pipe, as it can."""
    if is_pipe(page):
        page.write_text(text, encoding="utf-8")
        return
    page = page.resolve()
    partial = page.with_name(f"{page.name}.{os.getpid()}.partial")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(page)
    finally:
        partial.unlink(missing_ok=True)


def main() -> None:
    """Writes the report, or exits with one message."""
    parser = argparse.ArgumentParser(prog="report", description=__doc__)
    parser.add_argument("folder", type=Path, help="the --out of a comparison")
    parser.add_argument("--out", type=Path,
                        help="the page (default: FOLDER/report.html)")
    parser.add_argument("--participant", action="append", default=[],
                        metavar="NAME", help="show this person in full")
    arguments = parser.parse_args()
    page = arguments.out or arguments.folder / "report.html"
    figures = (arguments.folder / "report-figures" if is_pipe(page) else
               page.with_name(f"{page.stem}-figures"))
    try:
        check_replaceable(page)
        results = read_results(arguments.folder)
        gallery = Gallery(results.record["simulated"])
        text = render(results, gallery, arguments.participant)
        gallery.save(figures)
        write_page(page, text)
    except (OSError, ValueError) as error:
        sys.exit(f"report: {arguments.folder}: {error}")
    print(f"The report is {page}, and its figures are in {figures}")


if __name__ == "__main__":
    main()
