import inspect
import re
from pathlib import Path

import sklearn_topics


def test_the_api_reference_lists_every_public_name_and_no_other():
    page = (Path(__file__).parents[1] / "doc" / "api.rst").read_text("utf-8")
    sections = re.split(r"^\.\. (?:auto)?module:: (\S+)$", page, flags=re.MULTILINE)[1:]
    listed = {
        module: set(re.findall(r"^   (\w+)$", section, re.MULTILINE))
        for module, section in zip(sections[::2], sections[1::2], strict=True)
    }
    top_level = {name: getattr(sklearn_topics, name) for name in sklearn_topics.__all__}
    modules = {name: item for name, item in top_level.items() if inspect.ismodule(item)}
    public = {module.__name__: set(module.__all__) for module in modules.values()}
    assert listed == public | {"sklearn_topics": top_level.keys() - modules.keys()}
