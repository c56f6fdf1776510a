"""The contents, git data and activity APIs of the fake GitHub, on its real repository."""

import base64
import os
import subprocess

from reviewer.github.ledger import REF
from reviewer.ledger.chain import FILE_NAME
from tests.fakes.github import now, user
from tests.fakes.github_server import Refusal, Response
from tests.repos import GIT_ENVIRON

MAX_INLINE_BYTES = 1_000_000


def add_ledger_routes(github):
    """Returns the ledger's branch, to be read and tampered with."""
    return LedgerBranch(github)


class LedgerBranch:
    def __init__(self, github):
        self._github = github
        self.activity = []
        for route in (
            ("GET", r"", None, lambda _: {"full_name": github.repository}),
            ("GET", r"contents/(.+)", "contents: read", self._get_content),
            ("PUT", r"contents/([^/]+)", "contents: write", self._put_content),
            ("GET", r"git/ref/(.+)", "contents: read", self._get_ref),
            ("POST", r"git/trees", "contents: write", self._create_tree),
            ("POST", r"git/commits", "contents: write", self._create_commit),
            ("POST", r"git/refs", "contents: write", self._create_ref),
            ("GET", r"activity", "contents: read", self._list_activity),
        ):
            github.route(*route)

    # What people with write access do.

    @property
    def tip(self):
        return self._resolve(REF)

    @property
    def content(self):
        return self._git("cat-file", "blob", f"{REF}:{FILE_NAME}") if self.tip else None

    def push(self, data, parents=None):
        """Commits these bytes as the ledger, or with None deletes the file. Returns the commit."""
        tree = self._tree({} if data is None else {FILE_NAME: data})
        commit = self._commit(tree, filter(None, [self.tip]) if parents is None else parents, "Tidy up")
        self._git("update-ref", REF, commit)
        return commit

    def force_push(self, commit, login):
        self._git("update-ref", REF, commit)
        self._note("force_push", login)

    def delete(self, login):
        self._git("update-ref", "-d", REF)
        self._note("branch_deletion", login)

    def lose_next_answer(self, method):
        """The next PUT of the file, or POST of the branch, is carried out, but answered with 502."""

        def carry_out(request):
            with self._github.lock:
                self._put_content(request, FILE_NAME) if method == "PUT" else self._create_ref(request)
            raise Refusal(502, "Bad Gateway")

        self._github.before("PUT contents/" if method == "PUT" else "POST git/refs", carry_out)

    # The API.

    def _get_content(self, request, path):
        ref = request.query.get("ref", "main")
        if not (commit := self._resolve(ref)):
            raise Refusal(404, f"No commit found for the ref {ref}")
        if not (blob := self._resolve(f"{commit}:{path}")):
            raise Refusal(404, "Not Found")
        data = self._git("cat-file", "blob", blob)
        if "raw" in request.headers["Accept"]:
            return Response(200, data)
        if len(data) > MAX_INLINE_BYTES:
            return {"sha": blob, "encoding": "none", "content": ""}
        return {"sha": blob, "encoding": "base64", "content": base64.b64encode(data).decode()}

    def _put_content(self, request, path):
        body = request.body
        ref = f"refs/heads/{body.get('branch', 'main')}"
        if not (tip := self._resolve(ref)):
            raise Refusal(404, f"Branch {body['branch']} not found")
        blob = self._resolve(f"{tip}:{path}")
        if blob and "sha" not in body:
            raise Refusal(422, 'Invalid request.\n\n"sha" wasn\'t supplied.')
        if blob and blob != body["sha"]:
            raise Refusal(409, f"{path} does not match {body['sha']}")
        others = [line for line in self._text("ls-tree", tip).splitlines() if not line.endswith(f"\t{path}")]
        tree = self._tree({path: base64.b64decode(body["content"], validate=True)}, others)
        commit = self._commit(tree, [tip], body["message"])
        self._git("update-ref", ref, commit, tip)
        return {"commit": {"sha": commit}}

    def _get_ref(self, _, name):
        if not (commit := self._resolve(f"refs/{name}")):
            raise Refusal(404, "Not Found")
        return {"ref": f"refs/{name}", "object": {"type": "commit", "sha": commit}}

    def _create_tree(self, request):
        entries = request.body["tree"]
        if any((entry["mode"], entry["type"]) != ("100644", "blob") for entry in entries):
            raise Refusal(422, "Must supply a valid tree.mode and tree.type")
        return {"sha": self._tree({entry["path"]: entry["content"].encode() for entry in entries})}

    def _create_commit(self, request):
        return {"sha": self._commit(request.body["tree"], request.body.get("parents", ()), request.body["message"])}

    def _create_ref(self, request):
        ref = request.body["ref"]
        if not ref.startswith("refs/") or ref.count("/") < 2:
            raise Refusal(422, "Reference name must start with 'refs/' and have at least two slashes.")
        if self._resolve(ref):
            raise Refusal(422, "Reference already exists")
        self._git("update-ref", ref, request.body["sha"], "")
        return {"ref": ref}

    def _list_activity(self, request):
        asked = {name: request.query[name] for name in ("ref", "activity_type") if name in request.query}
        return self._github.page(request, [each for each in self.activity[::-1] if asked.items() <= each.items()])

    def _note(self, kind, login):
        self.activity.append({"ref": REF, "activity_type": kind, "timestamp": now(), "actor": user(login)})

    def _tree(self, files, others=()):
        blobs = {path: self._text("hash-object", "-w", "--stdin", stdin=data) for path, data in files.items()}
        lines = [*others, *(f"100644 blob {blob}\t{path}" for path, blob in blobs.items())]
        return self._text("mktree", stdin="".join(f"{line}\n" for line in lines).encode())

    def _commit(self, tree, parents, message):
        return self._text("commit-tree", tree, "-m", message, *(arg for parent in parents for arg in ("-p", parent)))

    def _resolve(self, name):
        try:
            return self._text("rev-parse", "--verify", "--quiet", name)
        except subprocess.CalledProcessError:
            return None

    def _text(self, *args, stdin=b""):
        return self._git(*args, stdin=stdin).decode().strip()

    def _git(self, *args, stdin=b""):
        environ = {"PATH": os.environ["PATH"], **GIT_ENVIRON}
        options = {"cwd": self._github.repo.path, "env": environ, "check": True, "capture_output": True}
        return subprocess.run(["git", *args], input=stdin, **options).stdout
