"""The manual names all that the product has, and nothing that it lacks."""

import re
from functools import cache

import pytest
import yaml
from django.core.management import BaseCommand, get_commands, load_command_class

from dispatch.analysis.metrics.measures import MEASURES
from dispatch.scenarios.presets import STUDIES
from queues.manifests import limits
from queues.manifests.schema import annotations
from tests.manual.pages import PAGES, text_of
from tests.support.server import ROOT

COMMANDS = {name for name, app in get_commands().items() if app in ("kueueui", "dispatch", "queues")}
OPTION = r"(?<![\w-])--[a-z][\w-]*"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def options_in(parser):
    found = {option for action in parser._actions for option in action.option_strings if option.startswith("--")}
    nested = (action.choices.values() for action in parser._actions if isinstance(action.choices, dict))
    return found.union(*(options_in(each) for parsers in nested for each in parsers))


@cache
def options_of(command):
    return options_in(load_command_class(get_commands()[command], command).create_parser("kueueui", command))


def missing_from(page, names):
    return [name for name in names if not re.search(rf"`{re.escape(name)}[` ]", text_of(page))]


def test_every_command_and_option_is_documented():
    assert missing_from("commands.md", COMMANDS) == []
    djangos = options_in(BaseCommand().create_parser("kueueui", ""))
    documented = set(re.findall(OPTION, text_of("commands.md")))
    assert documented - djangos == set().union(*map(options_of, COMMANDS)) - djangos


@each_page
def test_commands_in_prose_and_in_excused_blocks_exist_with_their_options(page):
    for command, rest in re.findall(r"(?<!-n )(?<![\w/-])kueueui ([a-z]+)([^`|#\n]*)", page.read_text()):
        assert set(re.findall(OPTION, rest)) <= options_of(command), command + rest


def test_every_setting_is_documented():
    variables = r"KUEUEUI_[A-Z_]+|DATABASE_URL|REDIS_URL"
    source = (ROOT / "kueueui/settings.py").read_text()
    assert set(re.findall(variables, source)) == set(re.findall(variables, text_of("settings.md")))


def test_every_annotation_is_documented():
    known = {value for name, value in vars(annotations).items() if name.isupper() and isinstance(value, str)}
    assert set(re.findall(r"kueueui/[a-z-]+", text_of("annotations.md"))) == known


def test_every_limit_on_input_is_documented():
    def written(name, value):
        if not name.endswith("_BYTES"):
            return f"{value:,}"
        return f"{value >> 30} GiB" if value >> 30 else f"{value >> 20} MiB"

    stated = [written(name, value) for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert [each for each in stated if not re.search(rf"\| {each}[ ;]", text_of("limits.md"))] == []


def test_every_figure_and_preset_is_documented():
    assert missing_from("concepts.md", MEASURES) == []
    presets = [preset.name for study in STUDIES.values() for preset in study.presets]
    assert missing_from("scenarios.md", [*STUDIES, *presets]) == []


def test_the_api_has_the_documented_paths_and_no_others(operator):
    served = {re.sub(r"{\w+}", "*", path) for path in yaml.safe_load(operator.get("/api/schema/").content)["paths"]}
    page = text_of("api.md")
    kinds = re.findall(r"`([a-z-]+)`", re.search(r"A table of (.*)", page)[1])
    documented = {
        "/api/" + re.sub("ID|CLUSTER|NAME", "*", path.replace("KIND", kind))
        for path in re.findall(r"`(?:[A-Z]+ )?([a-z]+/(?:[\w-]+/)*)[`?]", page)
        for kind in (kinds[:5] if "NAME" in path else kinds)
    }
    assert documented == served


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []


def test_the_architecture_names_only_files_and_folders_that_exist():
    named = re.findall(r"(?<=[` ])((?:\w+/)*\w+(?:\.py|/))(?=[` ])", text_of("architecture.md"))
    known = [f"/{path}" for top in ("kueueui", "dispatch", "queues", "tests") for path in (ROOT / top).rglob("*.py")]
    assert [name for name in named if not any(f"/{name}" in path for path in known)] == []
