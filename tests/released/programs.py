"""What a script can rely on: options, exit statuses, JSON members, routes and stored rules."""
import json
import os
import re
import shutil
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any, Iterator

from library import Facts

FIXTURES = Path(__file__).parent.parent / "fixtures/released"
COMMANDS = ["list", "show", "open", "hot", "diff", "check", "tokens", "cache", "cpus", "symbolize",
            "trace", "index", "ir print", "ir diff", "ir passes"]
JSON_TYPES = {dict: "object", list: "array", str: "string", int: "number", float: "number",
              bool: "boolean", type(None): "null"}


def members(value: Any, path: str = "") -> Iterator[str]:
    """The path and type of everything in a JSON value."""
    yield f"{path or '.'} {JSON_TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, item in value.items():
            yield from members(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from members(item, f"{path}[]")


def json_values(text: str) -> Iterator[Any]:
    """Some commands print one value, and others one on each line."""
    rest = text.lstrip()
    while rest:
        value, end = json.JSONDecoder().raw_decode(rest)
        yield value
        rest = rest[end:].lstrip()


def member_facts(subject: str, text: str) -> Facts:
    return {f"{subject} has {member}": "" for value in json_values(text)
            for member in members(value)}


def requests(name: str) -> list[str]:
    lines = (FIXTURES / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


class Programs:
    """One build's programs, in a folder of inputs."""

    def __init__(self, build: Path, work: Path) -> None:
        self.work = work / "inputs"
        shutil.copytree(FIXTURES, self.work)
        self.environment = os.environ | {"PATH": f"{build}/bin:{os.environ['PATH']}",
                                         "COMPAT": f"{build}/bin/compat",
                                         "STRATA_CACHE": str(work / "cache")}
        self.run("bash prepare").check_returncode()

    def run(self, command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["bash", "-c", command], cwd=self.work, env=self.environment,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def option_facts(self) -> Facts:
        facts = {}
        for command in [f"strata {each}" for each in COMMANDS] + ["$COMPAT/addr2line",
                                                                  "$COMPAT/llvm-symbolizer"]:
            for line in re.findall(r"(?m)^ +(-\S.*?)(?:  |$)", self.run(f"{command} -h").stdout):
                for option in re.findall(r"(?<![\w-])--?\w[\w-]*", line):
                    facts[f"{command} takes {option}"] = ""
        return facts

    def json_facts(self) -> Facts:
        facts = {}
        for command in requests("commands.txt"):
            result = self.run(command)
            facts[f"status of {command}"] = str(result.returncode)
            name = next((each for each in COMMANDS if f"strata {each}" in command), "the drop-in")
            facts |= member_facts(f"the JSON of {name}", result.stdout)
        return facts

    def rule_facts(self) -> Facts:
        """A stored rules file must be read whole, and each rule must mean what it did."""
        report = json.loads(self.run("strata check . version-1.rules --json").stdout)
        return {f"rule {each['rule_line']} on {each.get('linkage_name', 'nothing')}":
                "holds" if each["passed"] else "fails" for each in report["verdicts"]}

    def route_facts(self) -> Facts:
        facts: Facts = {}
        for arguments in ".", "program --baseline other":
            command = f"strata open {arguments} --profile profile.txt --no-browser".split()
            with subprocess.Popen(command, cwd=self.work, env=self.environment, text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
                try:
                    assert server.stdout
                    facts |= self.ask_routes(server.stdout.readline().strip(), command[2])
                finally:
                    server.terminate()
        return facts

    def ask_routes(self, url: str, input_name: str) -> Facts:
        origin, token = url.split("?token=")
        opener = urllib.request.OpenerDirector()
        opener.add_handler(urllib.request.HTTPHandler())
        facts = {}
        ids: list[int] = []
        for route in requests("routes.txt"):
            path = route.format(work=urllib.parse.quote(str(self.work)), ids=ids)
            body = (self.work / "crash.log").read_bytes() if route == "trace" else None
            with opener.open(urllib.request.Request(
                    f"{origin}api/{path}", body, {"Authorization": f"Bearer {token}"})) as reply:
                text, kind = reply.read().decode(), reply.headers.get_content_type()
                facts[f"reply of {input_name} to {route}"] = f"{reply.status} {kind}"
            if kind == "application/json":
                facts |= member_facts(f"/api/{route.split('?')[0]}", text)
                if route.startswith("listing?"):
                    ids.append(json.loads(text).get("id", 0))
        return facts
