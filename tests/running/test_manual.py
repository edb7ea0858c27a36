"""The manual leads nowhere that is missing, and names only commands, options and settings that exist."""

import re
from pathlib import Path

from django.core.management import get_commands, load_command_class

CHECKOUT = Path(__file__).parents[2]
DOCS = CHECKOUT / "docs"
PAGES = {page: page.read_text() for page in [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *DOCS.glob("*.md")]}
BLOCK = re.compile(r"^```.*?\n((?s:.*?))^```", re.MULTILINE)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
VARIABLE = re.compile(r"REVIEWPLATFORM_\w*[A-Z]\b")
# Its parser is apart from Django's, as it must start without a database.
PACK_CHECKER = CHECKOUT / "apps/reports/core/pack/command.py"


def links(text):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", BLOCK.sub("", text)))


def anchors(text):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code_in(text):
    """Each command of its blocks, and each stretch between backticks."""
    blocks = "\n".join(BLOCK.findall(text)).replace("\\\n", " ")
    return re.split(r"\n| && ", re.sub(r" # .*", "", blocks)) + re.findall(r"`([^`]+)`", BLOCK.sub("", text))


def source(*folders):
    return "\n".join(path.read_text() for folder in folders for path in (CHECKOUT / folder).rglob("*.py"))


def options_of(command):
    parser = load_command_class(get_commands()[command], command).create_parser("reviewplatform", command)
    return set(OPTION.findall(parser.format_help() + (PACK_CHECKER.read_text() if command == "verify" else "")))


def test_links_lead_to_files_and_headings_that_exist():
    broken = []
    for page, text in PAGES.items():
        for path, anchor in links(text):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors(target.read_text())):
                broken.append(f"{page.name}: {path}#{anchor}")
        named = [each for each in code_in(text) if re.fullmatch(r"(apps|tests)/[\w./]+", each)]
        broken += [f"{page.name}: {path}" for path in named if not (CHECKOUT / path).exists()]
    assert broken == []


def test_the_index_lists_every_page():
    listed = {path for path, _ in links(PAGES[DOCS / "README.md"])}
    assert {page.name for page in DOCS.glob("*.md")} - listed == {"README.md"}


def test_commands_and_their_options_are_those_that_the_manual_names():
    ours = {name: options_of(name) for name, app in get_commands().items() if app.startswith("apps.")}
    assert set(ours) <= {code.partition(" ")[0] for code in code_in(PAGES[DOCS / "commands.md"])}
    anywhere = set().union(*ours.values(), OPTION.findall(source("benchmarks")))
    unknown = []
    for page, text in PAGES.items():
        for code in code_in(text):
            program, command = re.match(r"\s*(reviewplatform )?([\w-]*)", code).groups()
            if program and command not in {*get_commands(), "COMMAND"}:
                unknown.append(f"{page.name}: {command}")
            elif command in ours or command.startswith("--"):
                unknown += [f"{page.name}: {each}" for each in set(OPTION.findall(code)) - ours.get(command, anywhere)]
            elif module := re.search(r"python -m (benchmarks|tests)\.([\w.]+)", code):
                path = CHECKOUT.joinpath(module[1], *module[2].split("."))
                if not (path.is_dir() or path.with_suffix(".py").exists()):
                    unknown.append(f"{page.name}: {module[0]}")
    assert unknown == []


def test_settings_are_those_that_the_manual_names():
    read = set(VARIABLE.findall(source("apps", "reviewplatform") + (CHECKOUT / "docker-compose.yml").read_text()))
    assert set(VARIABLE.findall("".join(PAGES.values()))) <= read
    listed = PAGES[DOCS / "configuration.md"]
    endings = tuple(re.findall(r"`…(\w+)`", listed))  # As in "`REVIEWPLATFORM_S3_URL`, `…_REGION`".
    assert {name for name in read if f"`{name}`" not in listed and not name.endswith(endings)} == set()
