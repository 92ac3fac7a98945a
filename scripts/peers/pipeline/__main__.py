"""Runs one job in a process of its own: python -m pipeline MODULE.FUNCTION JSON-ARGUMENTS."""

import importlib
import json
import sys

# Each job imports only what it needs, since its start-up is timed.
module, function = sys.argv[1].split(".")
job = getattr(importlib.import_module(f"pipeline.{module}"), function)
print(json.dumps(job(**json.loads(sys.argv[2]))))
