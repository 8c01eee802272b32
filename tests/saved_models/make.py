"""Save each recipe's model, with some documents and its outputs for them.

It writes the present format's folder, which must
never change once a release has used that format: raise ``FORMAT_VERSION`` instead.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np

from sklearn_topics._core._saving import FORMAT_VERSION

HERE = Path(__file__).resolve().parent


def main():
    # The files must name the encoder as the tests import it.
    sys.path.insert(0, str(HERE.parent))
    from saved_models import recipes

    folder = HERE / f"format_{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    for name in recipes.UNFITTED:
        model, X = recipes.fitted(name), recipes.data(name)[:5]
        X = (
            json.loads(X.to_json(date_format="iso"))
            if hasattr(X, "columns")
            else np.asarray(X).tolist()
        )
        # In protocol 4, arrays are saved in a way that every NumPy 2 reads.
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model, protocol=4))
        record = {"X": X, "outputs": recipes.outputs(model, recipes.from_json(X))}
        (folder / f"{name}.json").write_text(json.dumps(record) + "\n", "utf-8")


if __name__ == "__main__":
    main()
