"""Other repositories at the fake GitHub's address, each with its own readers, and the rules that protect a branch."""

import subprocess
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.fakes.github_server import Refusal, Response
from tests.repos import Repo


class OtherRepository(Repo):
    """Private unless `is_public`: a workflow's own token gets 404, and only `token` may read it."""

    def __init__(self, path, token, is_public):
        super().__init__(path)
        self.token, self.is_public = token, is_public
        self.rulesets = []  # pairs of an enforcement and the checks that it requires
        self.protection = None  # the checks that classic branch protection requires
        self.has_queue = False
        self.is_down = False
        self.requests = []

    def answer(self, path, query, headers):
        self.requests.append(path)
        if self.is_down:
            raise Refusal(503, "Service Unavailable")
        if not self.is_public and headers.get("Authorization") != f"Bearer {self.token}":
            raise Refusal(404, "Not Found")
        match path.split("/", 1):
            case [""]:
                return {"default_branch": self.git("branch", "--show-current")}
            case ["commits", ref]:
                refusal = Refusal(422, f"No commit found for SHA: {ref}")
                return {"sha": self._or(refusal, "rev-parse", "--verify", f"{ref}^{{commit}}").decode().strip()}
            case ["contents", name] if "raw" in headers["Accept"]:
                return self._or(Refusal(404, "Not Found"), "cat-file", "blob", f"{query.get('ref', 'HEAD')}:{name}")
            case ["rules", "branches/main"]:
                active = [checks for enforcement, checks in self.rulesets if enforcement == "active"]
                return [{"type": "merge_queue" if self.has_queue else "deletion"}, *map(_rule, active)]
            case ["branches", "main"]:
                level = "off" if self.protection is None else "everyone"
                required = {"enforcement_level": level, "contexts": self.protection or [], "checks": []}
                return {"name": "main", "protection": {"enabled": level != "off", "required_status_checks": required}}
        raise Refusal(404, "Not Found")

    def _or(self, refusal, *args):
        try:
            return self.git_bytes(*args)
        except subprocess.CalledProcessError:
            raise refusal from None


def add_repository(github, name, directory, *, is_public=False):
    other = OtherRepository(directory, github.token({}, login="policy-reader"), is_public)
    answer, prefix = github.answer, f"/api/v3/repos/{name}/"

    def answer_for_both(method, target, headers, data):
        url = urlsplit(target)
        if method != "GET" or not f"{url.path}/".lower().startswith(prefix):
            return answer(method, target, headers, data)
        return Response(200, other.answer(unquote(url.path[len(prefix) :]), dict(parse_qsl(url.query)), headers))

    github.answer = answer_for_both
    return other


def _rule(checks):
    required = [{"context": name} for name in checks]
    return {"type": "required_status_checks", "parameters": {"required_status_checks": required}}
