"""Run the main job as a user of the wheel would: outside the checkout, with no development packages."""

import json
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

SURVPATH = Path(sys.executable).with_name("survpath")


def fit(*arguments):
    return json.loads(
        subprocess.run([SURVPATH, "fit", *arguments, "--json"], check=True, stdout=subprocess.PIPE).stdout
    )


assert len(fit("hcc", "--published", "--output", "visits.csv")["nodes"]) == 57
assert len(Path("visits.csv").read_text(encoding="utf-8").splitlines()) == 11_685
assert fit("pbc")["slice_sizes"][0] == 312
subprocess.run([SURVPATH, "share", "pbc", "-o", "map.html"], check=True)
assert all(part in Path("map.html").read_text(encoding="utf-8") for part in ("drawCard", "patientForm", ".card-rule"))

with subprocess.Popen([SURVPATH, "serve", "--no-browser", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
    try:
        address = re.search(r"http://[^#]+", server.stdout.readline())[0]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for path, expected in {"": "runtime/view.js", "assets/tree.js": "drawCard", "_dash-layout": "opening"}.items():
            assert expected in opener.open(address + path, timeout=60).read().decode(), path
        asked = {"serial": 1, "address": {"path": "/data", "study": "pbc"}}
        callback = {
            "output": "view.drawn",
            "outputs": {"id": "view", "property": "drawn"},
            "inputs": [{"id": "view", "property": "asked", "value": asked}],
        }
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{address}_dash-update-component", json.dumps(callback).encode(), headers)
        assert "312 patients" in opener.open(request, timeout=300).read().decode(), "The pages were not found."
    finally:
        server.terminate()
print("The wheel fits the published map, shares a map and serves the dashboard.")
