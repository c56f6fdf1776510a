"""A GitHub with one private repository, which refuses what the real one refuses.

`FakeGitHub(directory)` is a context manager. `repo` is the real git repository that it serves; `client(permissions)`
talks to it; `route(...)` adds an endpoint; `fail(...)` and `before(...)` inject faults and races.
"""

import itertools
import re
import subprocess
from datetime import UTC, datetime

from reviewer.github.client import Client
from tests.fakes.github_graphql import GraphQL
from tests.fakes.github_server import Refusal, Response, Server
from tests.repos import Repo

REPOSITORY = "acme/shop"
ROLES = {"owner": "admin", "maintainer": "maintain", "developer": "write", "colleague": "write", "triager": "triage"}
PERMISSION_OF_ROLE = {"maintain": "write", "triage": "read"}


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def invalid(*errors):
    return Refusal(422, "Validation Failed", errors=errors)


class FakeGitHub(Server):
    def __init__(self, directory):
        self.repo = Repo(directory)
        super().__init__(REPOSITORY, self.repo.path / ".git")
        self.roles = dict(ROLES)
        self.pulls = {}
        self.statuses = {}  # by commit, oldest first
        self.comments = []  # on the conversations of all pull requests
        self.reviews = []
        self.threads = []
        self.events = []
        self.pushes = []
        self.closing_issues = {}  # by pull request
        self._ids = itertools.count(1001)
        for route in (
            ("GET", r"pulls", "pull-requests: read", self._list_pulls),
            ("GET", r"pulls/(\d+)", "pull-requests: read or contents: read", lambda _, n: self.pull(n)),
            ("GET", r"compare/(\w+)\.\.\.(\w+)", "contents: read", self._compare),
            ("GET", r"commits/(\w+)/statuses", "statuses: read", self._list_statuses),
            ("POST", r"statuses/(\w+)", "statuses: write", self._create_status),
            ("GET", r"issues/(\d+)/comments", "pull-requests: read", self._list_comments),
            ("POST", r"issues/(\d+)/comments", "pull-requests: write", self._create_comment),
            ("PATCH", r"issues/comments/(\d+)", "pull-requests: write", self._update_comment),
            ("GET", r"issues/(\d+)/events", "pull-requests: read", self._list_events),
            ("POST", r"pulls/(\d+)/reviews", "pull-requests: write", self._create_review),
            ("GET", r"pulls/(\d+)/comments", "pull-requests: read", self._list_review_comments),
            ("GET", r"pulls/comments/(\d+)", "pull-requests: read", lambda _, name: self.review_comment(name)),
            ("POST", r"pulls/(\d+)/comments/(\d+)/replies", "pull-requests: write", self._create_reply),
            ("POST", r"pulls/(\d+)/requested_reviewers", "pull-requests: write", self._request_reviewers),
            ("GET", r"collaborators/([^/]+)/permission", None, self._permission),
            ("POST", r"graphql", None, GraphQL(self).answer),
        ):
            self.route(*route)

    def client(self, permissions, **options):
        return Client(self.repository, self.token(permissions), api_url=self.api_url, server_url=self.url, **options)

    # What people do.

    def commit(self, branch, files, *, start="main"):
        """Commits on the branch, which begins at `start` if it is new, and moves its pull requests along."""
        if self.repo.git("for-each-ref", f"refs/heads/{branch}"):
            self.repo.git("checkout", "-q", branch)
        elif branch != "main":
            self.repo.git("checkout", "-q", "-b", branch, start)
        sha = self.repo.commit(files, f"change {next(self._ids)}")
        self.pushes.append({"ref": f"refs/heads/{branch}", "after": sha, "timestamp": now()})
        for pull in self.pulls.values():
            if pull["head"]["ref"] == branch:
                self.move_head(pull["number"], sha)
        return sha

    def open_pull(self, branch, *, base="main", author="developer", fork=False, draft=False):
        number = len(self.pulls) + 1
        repository = {"full_name": self.repository, "default_branch": "main", "pushed_at": now()}
        self.pulls[number] = {
            "number": number,
            "state": "open",
            "draft": draft,
            "title": "The author's title",
            "body": "The author's reasoning",
            "user": user(author),
            "base": {"ref": base, "sha": self.repo.git("rev-parse", base), "repo": repository},
            "head": {"ref": branch, "repo": {**repository, "full_name": f"{author}/shop"} if fork else repository},
        }
        self.move_head(number, self.repo.git("rev-parse", branch))
        return number

    def move_head(self, number, sha):
        self.repo.git("update-ref", f"refs/pull/{number}/head", sha)
        self.pulls[number]["head"]["sha"] = sha
        self.pulls[number]["head"]["repo"]["pushed_at"] = now()

    def add_comment(self, number, login, body):
        identifier = next(self._ids)
        comment = {"id": identifier, "node_id": f"IC_{identifier}", "pull": int(number), "user": user(login)}
        self.comments.append({**comment, "body": body, "created_at": now(), "updated_at": now()})
        return self.comments[-1]

    def add_reply(self, thread, login, body):
        reply = {"id": next(self._ids), "in_reply_to_id": self._root(thread)["id"], "user": user(login), "body": body}
        thread.setdefault("replies", []).append(reply | {"created_at": now()})
        return thread["replies"][-1]

    def review_comments(self, number=None):
        threads = [thread for thread in self.threads if number in (None, thread["pull"])]
        comments = [comment for thread in threads for comment in (self._root(thread), *thread.get("replies", ()))]
        return sorted(comments, key=lambda comment: comment["id"])

    def review_comment(self, identifier):
        for comment in self.review_comments():
            if comment["id"] == int(identifier):
                return comment
        raise Refusal(404, "Not Found")

    def _root(self, thread):
        place = {"path": thread["path"], "line": thread["line"]}
        identifier = int(thread["id"].removeprefix("PRRT_"))
        return {"id": identifier, "user": user(thread["author"]), "body": thread["body"], **place}

    def edit_comment(self, comment, body):
        comment.update(body=body, updated_at=now())

    def add_status(self, sha, login, **fields):
        status = {"id": next(self._ids), "creator": user(login), "created_at": now()}
        self.statuses.setdefault(sha, []).append({"description": None, "target_url": None, **status, **fields})
        return self.statuses[sha][-1]

    def pull(self, number):
        if int(number) not in self.pulls:
            raise Refusal(404, "Not Found")
        return self.pulls[int(number)]

    # The API.

    def _list_pulls(self, request):
        state = request.query.get("state", "open")
        return self.page(request, [pull for pull in self.pulls.values() if state in ("all", pull["state"])])

    def list_pushes(self, request):
        """For the `activity` route, which the ledger's fake has too."""
        return self.page(request, [push for push in self.pushes[::-1] if push["ref"] == request.query["ref"]])

    def _compare(self, _, base, head):
        try:
            return {"base_commit": {"sha": base}, "merge_base_commit": {"sha": self.repo.git("merge-base", base, head)}}
        except subprocess.CalledProcessError:
            raise Refusal(404, f"No common ancestor between {base} and {head}.") from None

    def _list_statuses(self, request, sha):
        return self.page(request, self.statuses.get(sha, [])[::-1])

    def _create_status(self, request, sha):
        body, description = request.body, request.body.get("description") or ""
        if body["state"] not in ("error", "failure", "pending", "success"):
            raise invalid({"field": "state", "code": "custom", "message": "state is not included in the list"})
        if len(description) > 140:
            raise invalid({"code": "custom", "message": "description is too long (maximum is 140 characters)"})
        if any(ord(character) > 0xFFFF for character in description):
            raise invalid({"code": "custom", "message": "description doesn't accept 4-byte Unicode"})
        if not (body.get("target_url") or "http://").startswith(("http://", "https://")):
            raise invalid({"code": "custom", "message": "target_url must use http(s) scheme"})
        if len(self.statuses.get(sha, ())) >= 1000:
            raise invalid("This SHA and context has reached the maximum number of statuses.")
        if not re.fullmatch("[0-9a-f]{40}", sha):
            raise invalid(f"No commit found for SHA: {sha}")
        return self.add_status(sha, request.token.login, **body)

    def _list_comments(self, request, number):
        return self.page(request, [c for c in self.comments if c["pull"] == int(number)])

    def _create_comment(self, request, number):
        return self.add_comment(number, request.token.login, _text(request.body))

    def _update_comment(self, request, identifier):
        for comment in self.comments:
            if comment["id"] == int(identifier):
                self.edit_comment(comment, _text(request.body))
                return comment
        raise Refusal(404, "Not Found")

    def _list_events(self, request, number):
        return self.page(request, [event for event in self.events if event["pull"] == int(number)])

    def _list_review_comments(self, request, number):
        return self.page(request, self.review_comments(int(number)))

    def _create_reply(self, request, number, identifier):
        if "in_reply_to_id" in self.review_comment(identifier):
            raise invalid({"field": "in_reply_to", "code": "invalid"})
        (thread,) = (t for t in self.threads if (t["pull"], self._root(t)["id"]) == (int(number), int(identifier)))
        return self.add_reply(thread, request.token.login, _text(request.body))

    def _create_review(self, request, number):
        review = request.body
        if review.get("event") != "COMMENT":
            raise invalid("This would leave a pending review")
        _text(review)
        for comment in review["comments"]:
            _text(comment)
            self._check_anchor(self.pull(number), review["commit_id"], comment)
        self.reviews.append(review)
        for comment in review["comments"]:
            thread = {"id": f"PRRT_{next(self._ids)}", "pull": int(number), "author": request.token.login}
            self.threads.append({**comment, **thread, "resolved": False})
        return Response(200, {"id": next(self._ids)})

    def _check_anchor(self, pull, commit, comment):
        diff = self.repo.git("-c", "core.quotePath=false", "diff", "-M", f"{pull['base']['ref']}...{commit}")
        path, side = re.escape(comment["path"]), comment["side"]
        files = [text for text in re.split(r"^diff --git ", diff, flags=re.M) if re.match(rf".* b/{path}\n", text)]
        if not files:
            raise Refusal(422, "Unprocessable Entity", errors=["Path could not be resolved"])
        start, end = comment.get("start_line", comment["line"]), comment["line"]
        if "start_line" in comment and (start >= end or comment.get("start_side") != side):
            raise Refusal(422, "Unprocessable Entity", errors=["Start line must precede the end line"])
        pattern = {"LEFT": r"^@@ -(\d+)(?:,(\d+))?", "RIGHT": r"^@@ \S+ \+(\d+)(?:,(\d+))?"}[side]
        hunks = [range(int(at), int(at) + int(size or 1)) for at, size in re.findall(pattern, files[0], re.M)]
        if not any(start in hunk and end in hunk for hunk in hunks):
            raise Refusal(422, "Unprocessable Entity", errors=["Line could not be resolved"])

    def _request_reviewers(self, request, number):
        logins = request.body.get("reviewers", ())
        if self.pull(number)["user"]["login"] in logins:
            raise Refusal(422, "Review cannot be requested from pull request author.")
        if any(login not in self.roles for login in logins):
            raise Refusal(422, "Reviews may only be requested from collaborators.")
        event = {"pull": int(number), "event": "review_requested"}
        self.events += [{**event, "requested_reviewer": user(login)} for login in logins]
        self.events += [{**event, "requested_team": {"slug": slug}} for slug in request.body.get("team_reviewers", ())]
        return self.pull(number)

    def _permission(self, _, login):
        if login.endswith("[bot]"):
            raise Refusal(404, f"{login} is not a user")
        role = self.roles.get(login, "none")
        return {"permission": PERMISSION_OF_ROLE.get(role, role), "role_name": role, "user": user(login)}


def _text(body):
    if not body.get("body"):
        raise invalid({"field": "body", "code": "missing_field"})
    if len(body["body"]) > 65_536:
        raise invalid({"field": "body", "code": "custom", "message": "Body is too long (maximum is 65536 characters)"})
    return body["body"]
