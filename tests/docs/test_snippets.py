"""The manual's C++ is compiled, its output is real, and its links work."""
import re
import unittest

from program import BUILD, ROOT, ProgramTest

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md")]
COMPILED = [*ROOT.glob("tests/docs/*.cpp"), *ROOT.glob("examples/*.cpp"),
            ROOT / "tests/hlot/primitive_test.cpp",
            ROOT / "examples/python/toys.cpp"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(),
                      re.MULTILINE | re.DOTALL)


def squeezed(code):
    return "".join(code.split())


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    return [re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose, re.MULTILINE)]


class Manual(ProgramTest):
    def test_every_block_is_part_of_a_file_that_is_compiled(self):
        sources = [squeezed(path.read_text()) for path in COMPILED]
        quoted = [(page.name, block) for page in PAGES
                  for block in blocks(page, "cpp")]
        self.assertGreater(len(quoted), 50)
        for name, block in quoted:
            with self.subTest(page=name, block=block):
                self.assertTrue(any(squeezed(block) in x for x in sources))

    def test_the_tutorial_is_its_example_from_top_to_bottom(self):
        shown = "".join(blocks(DOCS / "tutorial.md", "cpp")[:-2])
        source = (ROOT / "examples/tutorial.cpp").read_text()
        self.assertEqual(squeezed(shown), squeezed(source.split("\n", 1)[1]))

    def test_the_tutorial_shows_what_its_examples_print(self):
        *learning, fitting = blocks(DOCS / "tutorial.md", "text")
        self.assertEqual("".join(learning), self.succeed(BUILD / "tutorial"))
        self.assertIn(fitting, self.succeed(
            BUILD / "fit_table", ROOT / "examples/toys_simulated.csv"))

    def test_the_readme_shows_what_the_quickstart_prints(self):
        self.assertEqual(blocks(ROOT / "README.md", "text"),
                         [self.succeed(BUILD / "quickstart")])

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
            for link in re.findall(r"\]\((?!https?:)([^ )]+)\)", prose):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=link):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


if __name__ == "__main__":
    unittest.main()
