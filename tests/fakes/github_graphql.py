"""The few GraphQL operations of the fake GitHub, told apart by their names."""

import re

from tests.fakes.github_server import Response


class GraphQL:
    def __init__(self, github):
        self.github = github

    def answer(self, request):
        name = re.match(r"\s*(?:query|mutation) (\w+)", request.body["query"])[1]
        operation, permissions = {
            "Viewer": (self.viewer, ()),
            "Threads": (self.threads, ("pull-requests: read",)),
            "Resolve": (self.resolve, ("pull-requests: write", "contents: write")),
            "ClosingIssues": (self.closing_issues, ("pull-requests: read", "issues: read")),
        }[name]
        if not all(map(request.token.allows, permissions)):
            error = {"type": "FORBIDDEN", "message": "Resource not accessible by integration"}
            return Response(200, {"data": None, "errors": [error]})
        return Response(200, {"data": operation(request.token, **request.body["variables"])})

    def viewer(self, token):
        return {"viewer": {"login": token.login}}

    def threads(self, token, owner, name, number, after):
        threads = [thread for thread in self.github.threads if thread["pull"] == number]
        start = int(after or 0)
        nodes = [
            {
                "id": thread["id"],
                "isResolved": thread["resolved"],
                "comments": {"nodes": [{"body": thread["body"], "viewerDidAuthor": thread["author"] == token.login}]},
            }
            for thread in threads[start : start + 100]
        ]
        page = {"hasNextPage": start + 100 < len(threads), "endCursor": str(start + 100)}
        return {"repository": {"pullRequest": {"reviewThreads": {"nodes": nodes, "pageInfo": page}}}}

    def resolve(self, _, **identifiers):
        for thread in self.github.threads:
            thread["resolved"] |= thread["id"] in identifiers.values()
        return {alias: {"clientMutationId": None} for alias in identifiers}

    def closing_issues(self, _, owner, name, number):
        issues = {"nodes": self.github.closing_issues.get(number, [])}
        return {"repository": {"pullRequest": {"closingIssuesReferences": issues}}}
