"""A tab without a browser: what `assets/runtime/view.js` and `assets/actions.js` send, over plain HTTP."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

from components.server.access import KEY_HEADER
from tests.browser.driver import KEYS


class User:
    def __init__(self, server, study):
        self._connection = HTTPConnection(urlsplit(server).netloc, timeout=120)
        self._headers = {"Content-Type": "application/json", KEY_HEADER: KEYS[server]}
        self.study, self._state = study, {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._connection.close()

    def open(self, path="/", **params):
        """The view at this address, as JSON, without the parts' keys: they depend on what the server drew before."""
        self._state = {"address": {"study": self.study, "path": path, **params}, "forms": {}}
        status, content = self.post("/_dash-update-component", callback(self._state | {"serial": 1}))
        assert status == 200
        drawn = json.loads(content)["response"]["view"]["drawn"]
        view = json.loads(drawn, object_hook=lambda piece: piece["view"] if "part" in piece else piece)["view"]
        return json.dumps(view, ensure_ascii=False, sort_keys=True)  # Dash orders attributes anew in each process

    def act(self, action, forms=None, **arguments):
        """The bytes that an action answers with, at the address last opened."""
        request = self._state | {"action": action, "arguments": arguments, "forms": forms or {}}
        status, content = self.post("/actions", request)
        assert status == 200
        return content

    def post(self, route, body):
        self._connection.request("POST", route, json.dumps(body).encode(), self._headers)
        reply = self._connection.getresponse()
        return reply.status, reply.read()


def callback(asked):
    return {
        "output": "view.drawn",
        "outputs": {"id": "view", "property": "drawn"},
        "inputs": [{"id": "view", "property": "asked", "value": asked}],
        "changedPropIds": ["view.asked"],
    }


def view_drawn(client, key, asked):
    """The view that Flask's test client is sent, which must be no page of apology."""
    answer = client.post("/_dash-update-component", json=callback(asked), headers={KEY_HEADER: key})
    view = json.loads(answer.json["response"]["view"]["drawn"])["view"]
    assert "Start afresh" not in json.dumps(view) and "Go to the map" not in json.dumps(view)
    return view
