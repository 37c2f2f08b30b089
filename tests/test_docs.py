"""The docs' commands, queries and links work. A block marked `shell` or `text` is not run.

A `toml` or `csv` block is a file, which its first line names. A `console` block shows some lines of its commands'
output, each whole or up to " ...".
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from pipeline.store.schema import COLUMNS, TABLES
from tests.support import JACKS, ROOT, call, call_json

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(
        r"^```(toml|csv|sh|sql|python|pycon|console)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL
    )


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    out = tmp_path_factory.mktemp("outputs")
    call("run", "jacks-or-better/8-5", "--local", "--out", out)
    call("run", JACKS, "jacks-or-better/8-5", "--local", "--with", "charts,split-card-strategy", "--out", out)
    return out


@pytest.mark.slow
@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_examples_work(page, outputs):
    shutil.copytree(outputs, "outputs", symlinks=True)
    shutil.copytree(ROOT / "docs/examples", "docs/examples")
    names = {}
    for language, code in blocks(page):
        if language in ("toml", "csv"):
            Path(code.split()[1]).write_text(code)
        elif language == "sql":
            assert call_json("query", code), code
        elif language == "python":
            exec(code, {})
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        elif language == "console":
            for command, *shown in map(str.splitlines, code.split("$ vpoker ")[1:]):
                output = f"\n{call(*shlex.split(command))}"
                for line in set(shown) - {"..."}:
                    assert (f"\n{line.removesuffix('...')}" if line.endswith("...") else f"\n{line}\n") in output
        else:
            for program, *arguments in (shlex.split(line, comments=True) for line in code.splitlines()):
                assert program == "vpoker"
                assert call(*arguments), arguments


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor.replace("-", " ") in re.findall(
            "^#+ (.*)", target.read_text().lower(), re.MULTILINE
        )


def data_dictionary():
    """The tables as Markdown, for docs/data.md."""
    type_names = {str: "text", int: "int64", float: "float64", bool: "bool"}
    lines = ["| Table | Part | A row for each | Columns, after `run_id` |", "|---|---|---|---|"]
    for table in TABLES.values():
        lines.append(f"| `{table.name}` | {table.part or ''} | {table.row} | `{', '.join(table.columns[1:])}` |")
    lines += ["", "| Column | Type | Meaning |", "|---|---|---|"]
    lines += [f"| `{name}` | {type_names[kind]} | {meaning} |" for name, (kind, meaning) in COLUMNS.items()]
    return "\n".join(lines)


def test_the_data_dictionary_is_current():
    assert data_dictionary() in (ROOT / "docs/data.md").read_text()
