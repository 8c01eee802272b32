"""The page in a real JupyterLab, with a kernel behind it."""

import json
import os
import secrets
import subprocess
import sys

import pytest

nbformat = pytest.importorskip("nbformat")
pytest.importorskip("jupyterlab")
pytest.importorskip("anywidget")

SHOW = """
from sklearn_topics import NMF, TopicModel, edit_topics
from sklearn_topics.plot import TopicExplorer
texts = ["cat cat dog", "tea tea milk", "moon moon star"] * 5
model = TopicModel(NMF(3, random_state=0)).fit(texts)
explorer = TopicExplorer.from_estimator(model, texts)
explorer
"""
APPLY = """
explorer.save("saved.html")
print("names:", *edit_topics(model, **explorer.edits).get_feature_names_out())
"""


@pytest.fixture
def lab(blank, tmp_path):
    """A notebook with those two cells, open in a server that listens on this machine only."""
    cells = [nbformat.v4.new_code_cell(source) for source in (SHOW, APPLY)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    token, home = secrets.token_hex(), tmp_path / "jupyter"
    folders = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", "--port=0", "--expose-app-in-browser", "--LabApp.news_url=None"]
    command += ["--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = os.environ | folders | {"JUPYTER_TOKEN": token, "IPYTHONDIR": str(home)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            found = blank.wait(lambda: list(home.glob("jpserver-*-open.html")), 120)
            about = json.loads(next(found[0].parent.glob("jpserver-*.json")).read_text())
            blank.resize(1500, 1500)
            blank.browser.get(f"{about['url']}lab/tree/a.ipynb?token={token}")
            yield blank
            blank.browser.get("about:blank")
        finally:
            server.terminate()
    # JupyterLab's own messages are not ours to judge.
    blank.browser.get_log("browser")


def run_cell(lab, number):
    lab.browser.switch_to.default_content()
    is_idle = "return window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus"
    lab.wait(lambda: lab.browser.execute_script(is_idle) == "idle", 120)
    run = """jupyterapp.shell.currentWidget.content.activeCellIndex = arguments[0];
        return jupyterapp.commands.execute("notebook:run-cell").then(() => null)"""
    lab.browser.set_script_timeout(120)
    lab.browser.execute_script(run, number)


def enter_page(lab):
    lab.browser.switch_to.frame(lab.wait(lambda: lab.find(".jp-OutputArea iframe")))
    lab.wait(lambda: lab.listed)


def names_in_python(lab):
    run_cell(lab, 1)
    return " ".join(lab.each(".jp-OutputArea-output pre")).split()


def test_edits_reach_python_and_outlive_a_rerun_of_the_cell(lab):
    run_cell(lab, 0)
    enter_page(lab)
    lab.select(0)
    assert lab.each("mark")
    lab.rename(0, "First")
    lab.select(1)
    lab.click("#drop")
    lab.wait(lambda: names_in_python(lab) == ["names:", "First", "nmf1"])

    run_cell(lab, 0)
    enter_page(lab)
    assert (lab.names[0], lab.selected) == ("First", [])
    lab.wait(lambda: names_in_python(lab) == ["names:", "First", "nmf1"])

    # The saved file has another origin, and so none of the notebook's storage.
    lab.browser.switch_to.new_window()
    lab.browser.get((lab.folder / "saved.html").as_uri())
    assert lab.names[0] == "First"
    lab.browser.close()
    lab.browser.switch_to.window(lab.browser.window_handles[0])
