"""A hub on this machine, with one model, for huggingface_hub's real client."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

NAME = "maker/model"
MAIN = "a" * 40
DATE = "2024-01-01T00:00:00.000Z"


class HubServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.commits = {MAIN: {}}
        self.pull_requests = []
        """The author, the commit and its parent."""
        self.refusals = {}
        """A part of a path, and the status that it gets."""
        self.fetched = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def propose(self, author, files, parent=MAIN):
        commit = str(len(self.commits)) * 40
        self.commits[commit] = self.commits[MAIN] | files
        self.pull_requests.append((author, commit, parent))

    def stop(self):
        self.shutdown()
        self.server_close()

    def api(self, path):
        kind, _, revision = path.partition("/")
        commit = MAIN if revision in ("", "main") else revision
        if kind == "commits":
            history = self.pull_requests[int(revision.removeprefix("refs/pr/"))][1:]
            return [
                {"id": each, "authors": [], "date": DATE, "title": "", "message": ""}
                for each in history
            ]
        if kind == "discussions":
            repo = {"name": NAME, "type": "model"}
            common = {
                "title": "Adding safetensors",
                "createdAt": DATE,
                "status": "open",
                "isPullRequest": True,
            }
            requests = [
                {"num": number, "author": {"name": author}, "repo": repo, **common}
                for number, (author, *_) in enumerate(self.pull_requests)
            ]
            return {"count": len(requests), "start": 0, "discussions": requests}
        files = self.commits[commit].items()
        if kind == "tree":
            return [
                {"type": "file", "path": name, "size": len(data), "oid": _oid(data)}
                for name, data in files
            ]
        return {
            "id": NAME,
            "sha": commit,
            "siblings": [{"rfilename": name, "size": len(data)} for name, data in files],
        }


def _oid(data):
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        status = next((status for part, status in hub.refusals.items() if part in path), 200)
        headers, body = {}, b"{}"
        file = re.fullmatch(f"/{NAME}/resolve/(.*?)/(.*)", path)
        prefix = f"/api/models/{NAME}"
        if status == 200 and file:
            body = hub.commits[file[1]][file[2]]
            headers = {"ETag": f'"{_oid(body)}"', "X-Repo-Commit": file[1]}
            hub.fetched.append(file[2])
        elif status == 200 and path.startswith(prefix):
            body = json.dumps(hub.api(path.removeprefix(prefix).lstrip("/"))).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
