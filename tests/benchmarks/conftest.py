import sys
from pathlib import Path

# The benchmarks are not installed. Last on the path, the clone hides no installed build.
sys.path.append(str(Path(__file__).parents[2]))
