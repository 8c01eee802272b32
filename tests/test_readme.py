import re
from pathlib import Path


def test_the_readmes_code_runs(tmp_path, monkeypatch, capsys):
    readme = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", readme, re.DOTALL)), {})
    printed = capsys.readouterr().out
    assert "coherence" in printed
    assert "estimator__tau_decorrelation" in printed
    assert "data-topic" in (tmp_path / "topics.html").read_text("utf-8")
