"""The C++ that the guides show is C++ that is compiled and run."""
import re
import unittest

from program import BUILD, ROOT, ProgramTest

DOCS = ROOT / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(),
                      re.MULTILINE | re.DOTALL)


def lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


class Snippets(ProgramTest):
    def test_the_tutorial_is_its_example_from_top_to_bottom(self):
        shown = "".join(blocks(DOCS / "tutorial.md", "cpp"))
        source = (ROOT / "examples/tutorial.cpp").read_text()
        self.assertEqual(lines(shown), lines(source)[1:])

    def test_the_tutorial_shows_what_its_example_prints(self):
        shown = "".join(blocks(DOCS / "tutorial.md", "text"))
        self.assertEqual(shown, self.succeed(BUILD / "tutorial"))

    def test_the_guides_quote_their_test(self):
        source = (ROOT / "tests/docs/guides_test.cpp").read_text()
        pages = [DOCS / "search.md", DOCS / "samplers.md",
                 DOCS / "recursion.md", *DOCS.glob("extending/*.md")]
        quoted = [(page.name, block) for page in pages
                  for block in blocks(page, "cpp")]
        self.assertGreater(len(quoted), len(pages))
        for name, block in quoted:
            self.assertTrue("\n".join(lines(block))
                            in "\n".join(lines(source)), f"{name}:\n{block}")

    def test_the_second_paper_quotes_its_test(self):
        source = (ROOT / "tests/hlot/primitive_test.cpp").read_text()
        quoted = blocks(DOCS / "hlot.md", "cpp")
        self.assertGreater(len(quoted), 3)
        for block in quoted:
            self.assertTrue("\n".join(lines(block))
                            in "\n".join(lines(source)), block)


if __name__ == "__main__":
    unittest.main()
