import re
from pathlib import Path


def test_the_readmes_code_runs(tmp_path, monkeypatch, capsys):
    readme = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1], {})
    assert "coherence" in capsys.readouterr().out
    assert "data-topic" in (tmp_path / "topics.html").read_text("utf-8")
