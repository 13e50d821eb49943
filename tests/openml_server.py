"""A loopback HTTP server that speaks OpenML's routes, and fails on request.

with OpenMLServer() as server:
    server.use(monkeypatch)
    server.add(61, "flowers", arff_bytes, default_target_attribute="kind")
    server.suites["99"] = [61]
    server.tasks[59] = (61, CLASSIFICATION, "kind")
    server.faults["/download/61"] = "cut"
"""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote
from xml.sax.saxutils import escape

HTML = b"<html><body><h1>Service unavailable</h1></body></html>"
CLASSIFICATION, REGRESSION, CLUSTERING = 1, 2, 5
API = "/api/v1/xml"


def element(tag, value):
    """A list repeats the element, a dict nests, bytes are XML already, and None leaves it out."""
    if isinstance(value, list):
        return "".join(element(tag, item) for item in value)
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode()
    nested = isinstance(value, dict)
    inner = "".join(element(*item) for item in value.items()) if nested else escape(str(value))
    return f"<oml:{tag}>{inner}</oml:{tag}>"


def document(root, **children):
    inner = "".join(element(*item) for item in children.items())
    return f'<oml:{root} xmlns:oml="http://openml.org/openml">{inner}</oml:{root}>'.encode()


def error(code, message):
    return 412, document("error", code=code, message=message)


class OpenMLServer:
    """`faults` maps a part of a path to ``"stall"``, ``"stall-body"``, ``"cut"``, ``"drop"`` or ``(status, body)``.

    A list of these is used up, one for each request. A suite lists the tasks on its datasets.
    """

    def __init__(self):
        self.datasets, self.files, self.row_counts, self.suites, self.faults = {}, {}, {}, {}, {}
        self.tasks, self.requests = {}, []
        self.closing = threading.Event()
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.http.owner = self
        self.root = f"http://127.0.0.1:{self.http.server_port}"
        self.url = self.root + API

    def __enter__(self):
        threading.Thread(target=self.http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        """From now on, connections are refused."""
        self.closing.set()
        self.http.shutdown()
        self.http.server_close()

    def use(self, monkeypatch):
        """Point ndse at this server, and only then let it connect."""
        monkeypatch.setenv("NDSE_OPENML_SERVER", self.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("NDSE_OFFLINE", "0")

    def add(self, number, name, content, **description):
        """Serve ARFF bytes. Keywords add to the description or replace its fields, and None removes one."""
        self.files[number] = content
        self.datasets[number] = {
            "id": number,
            "name": name,
            "version": 1,
            "format": "ARFF",
            "status": "active",
            "url": f"{self.root}/download/{number}",
            "md5_checksum": hashlib.md5(content).hexdigest(),
        } | description

    def reply(self, path):
        match [unquote(part) for part in path.removeprefix(API).strip("/").split("/")]:
            case ["download", number]:
                return 200, self.files[int(number)]
            case ["data", "list", *filters]:
                return self._listing(dict(zip(filters[::2], filters[1::2], strict=True)))
            case ["data", "qualities", number] if int(number) in self.row_counts:
                quality = {"name": "NumberOfInstances", "value": self.row_counts[int(number)]}
                return 200, document("data_qualities", quality=[quality])
            case ["data", "qualities", _]:
                return error(362, "No qualities found")
            case ["data", number] if int(number) in self.datasets:
                return 200, document("data_set_description", **self.datasets[int(number)])
            case ["data", _]:
                return error(111, "Unknown dataset")
            case ["study", alias] if alias in self.suites:
                facts = dict.fromkeys(["id", "name", "description", "status", "creation_date", "creator"], 1)
                data = {"data_id": self.suites[alias]} if self.suites[alias] else None
                numbers = [number for number, task in self.tasks.items() if task[0] in self.suites[alias]]
                tasks = {"task_id": numbers} if numbers else None
                return 200, document("study", main_entity_type="task", data=data, tasks=tasks, **facts)
            case ["task", number] if int(number) in self.tasks:
                dataset, kind, target = self.tasks[int(number)]
                source = {"data_set": {"data_set_id": dataset, "target_feature": target}}
                return 200, document("task", task_id=number, task_type_id=kind, input=source)
            case ["task", _]:
                return error(151, "Unknown task")
            case ["study", _]:
                return error(601, "Study does not exist")
        return 404, b"Not found"

    def _listing(self, filters):
        found = [
            {
                "did": number,
                "name": entry["name"],
                "version": entry["version"],
                "quality": entry.get("quality"),
            }
            for number, entry in self.datasets.items()
            if filters.get("data_name", entry["name"]).lower() == entry["name"].lower()
            and int(filters.get("data_version", entry["version"])) == entry["version"]
            and filters.get("status", "active") in ("all", entry.get("status", "active"))
        ]
        page = found[int(filters["offset"]) :][: int(filters["limit"])]
        return (200, document("data", dataset=page)) if page else error(372, "No results")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server.owner
        server.requests.append(self.path)
        fault = next((fault for part, fault in server.faults.items() if part in self.path), None)
        if isinstance(fault, list):
            fault = fault.pop(0) if fault else None
        if fault == "drop":
            return
        if fault == "stall":
            server.closing.wait()
            return
        status, body = fault if isinstance(fault, tuple) else server.reply(self.path.partition("?")[0])
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if "/download/" in self.path else "text/xml; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault in ("cut", "stall-body") else body)
        if fault == "stall-body":
            server.closing.wait()

    def log_message(self, *_):
        pass
