"""Sphinx settings. The pages load nothing from other sites, so they can be read offline."""

import tomllib
from importlib.util import find_spec
from pathlib import Path

from sphinx_gallery.sorting import ExplicitOrder

project = "sklearn_topics"
release = tomllib.loads(Path("../pyproject.toml").read_text("utf-8"))["project"]["version"]
smartquotes = False  # they would curl the quotes of "auto" in a parameter's type

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinx-mathjax-offline",
    "sphinx_gallery.gen_gallery",
]
templates_path = ["_templates"]
exclude_patterns = ["_build", "_templates", "benchmarks/*"]

# A broken link to one of our names is an error. Other libraries' names are left unlinked.
nitpicky = True
nitpick_ignore_regex = [("py:.*", r"(matplotlib|numpy|pandas|scipy|sklearn)\..*")]

autodoc_typehints = "none"
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "within_subsection_order": ExplicitOrder(
        ["plot_explore.py", "plot_search.py", "plot_plsa_and_artm.py", "*"]
    ),
    # Without ONNX Runtime, the example of embeddings is shown but not run.
    "filename_pattern": "plot_" if find_spec("onnxruntime") else "plot_(?!embedding)",
    "download_all_examples": False,
    "write_computation_times": False,
    "show_signature": False,
}

html_theme = "pydata_sphinx_theme"
html_title = project
html_favicon = html_logo = "_static/logo.svg"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_copyright = html_show_sourcelink = html_copy_source = False
html_context = {"default_mode": "auto"}
html_theme_options = {
    "logo": {"text": project, "alt_text": ""},
    "header_links_before_dropdown": 7,
    "secondary_sidebar_items": {
        "**": ["page-toc", "sg_download_links"],
        "index": [],
    },
}
html_sidebars = {
    page: [] for page in ("index", "quick_start", "benchmarks", "contributing", "changelog")
}
