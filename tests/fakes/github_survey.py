"""The part of GitHub's GraphQL schema that lists pull requests, really validated and executed, with GitHub's limits.

As on GitHub, a commit shows only the last status of each context, and a bot's login has no suffix. Beside what the fake
GitHub keeps, a pull request may have `created_at`, `merged`, `commits` and `replaced`, its force-pushed heads.
"""

from functools import partial
from urllib.parse import urlsplit

import graphql

from tests.fakes.github import now
from tests.fakes.github_server import Refusal, Response

MAX_NODES = 500_000
MAX_COMMITS = 250
SIZES = ("first", "last")
SCHEMA = graphql.build_schema("""
    scalar DateTime
    scalar GitObjectID
    scalar URI
    enum PullRequestState { OPEN CLOSED MERGED }
    enum StatusState { ERROR EXPECTED FAILURE PENDING SUCCESS }
    enum IssueOrderField { CREATED_AT }
    enum OrderDirection { ASC DESC }
    enum PullRequestTimelineItemsItemType { HEAD_REF_FORCE_PUSHED_EVENT }
    input IssueOrder { field: IssueOrderField! direction: OrderDirection! }
    interface Actor { login: String! }
    type User implements Actor { login: String! }
    type Bot implements Actor { login: String! }
    type PageInfo { hasNextPage: Boolean! endCursor: String }
    type Query { repository(owner: String!, name: String!): Repository }
    type Repository {
        pullRequest(number: Int!): PullRequest
        pullRequests(first: Int, after: String, orderBy: IssueOrder, states: [PullRequestState!]):
            PullRequestConnection!
    }
    type PullRequestConnection { nodes: [PullRequest] pageInfo: PageInfo! }
    type PullRequest {
        number: Int! state: PullRequestState! createdAt: DateTime! headRefOid: GitObjectID! author: Actor
        commits(first: Int, last: Int, after: String): PullRequestCommitConnection!
        comments(first: Int, after: String): IssueCommentConnection!
        timelineItems(first: Int, after: String, itemTypes: [PullRequestTimelineItemsItemType!]):
            PullRequestTimelineItemsConnection!
    }
    type PullRequestCommitConnection { nodes: [PullRequestCommit] pageInfo: PageInfo! }
    type PullRequestCommit { commit: Commit! }
    type Commit { oid: GitObjectID! status: Status }
    type Status { context(name: String!): StatusContext }
    type StatusContext { state: StatusState! targetUrl: URI createdAt: DateTime! creator: Actor }
    type IssueCommentConnection { nodes: [IssueComment] pageInfo: PageInfo! }
    type IssueComment { body: String! createdAt: DateTime! author: Actor }
    type PullRequestTimelineItemsConnection { nodes: [PullRequestTimelineItems] pageInfo: PageInfo! }
    union PullRequestTimelineItems = HeadRefForcePushedEvent
    type HeadRefForcePushedEvent { beforeCommit: Commit }
""")
READ = {"contents": "read", "pull-requests": "read", "statuses": "read"}


class Survey:
    """Serves all these fakes at the address of the first, to its tokens. `environ` signs a person in."""

    def __init__(self, *fakes):
        self.front, *others = fakes
        self.slow_above = 100  # a page of more pull requests times out
        self.environ = {
            "GITHUB_SERVER_URL": self.front.url,
            "GH_TOKEN": self.front.token(READ, login="platform-engineer"),
            "no_proxy": "127.0.0.1",
        }
        self._fakes = {fake.repository: fake for fake in fakes}
        self._own_answer, self.front.answer = self.front.answer, self._answer
        *_, self._other_graphql = next(route for route in self.front._routes if route[1].pattern == "graphql")
        self.front.route("POST", "graphql", None, self._graphql)
        self.front._routes.insert(0, self.front._routes.pop())
        for other in others:
            self.front._tokens.update(other._tokens)
            other._tokens = self.front._tokens

    @property
    def requests(self):
        return [request for fake in self._fakes.values() for request in fake.requests]

    def _answer(self, method, target, headers, data):
        name = "/".join(urlsplit(target).path.removeprefix("/api/v3/repos/").split("/")[:2])
        fake = self._fakes.get(name, self.front)
        return (self._own_answer if fake is self.front else fake.answer)(method, target, headers, data)

    def _graphql(self, request):
        if not request.body["query"].startswith("query Survey"):
            return self._other_graphql(request)
        document = graphql.parse(request.body["query"])
        if errors := graphql.validate(SCHEMA, document):
            return Response(200, {"errors": [error.formatted for error in errors]})
        if _nodes(document.definitions[0]) > MAX_NODES:
            raise _error("MAX_NODE_LIMIT_EXCEEDED", "This query exceeds the maximum limit of 500,000 nodes.")
        if not all(request.token.allows(f"{scope}: read") for scope in READ):
            raise _error("FORBIDDEN", "Resource not accessible by integration")
        root = {"repository": self._repository}
        result = graphql.execute_sync(SCHEMA, document, root, variable_values=request.body["variables"])
        if result.errors:
            raise result.errors[0].original_error or _error(None, result.errors[0].message)
        return Response(200, {"data": result.data})

    def _repository(self, _, owner, name):
        if not (fake := self._fakes.get(f"{owner}/{name}".lower())):
            raise _error("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")

        def pull_requests(info, orderBy=None, states=None, **page):
            if page.get("first", 0) > self.slow_above:
                raise Refusal(502, "Something went wrong while executing your query. This may be a timeout.")
            pulls = sorted(fake.pulls.values(), key=lambda pull: (pull.setdefault("created_at", now()), pull["number"]))
            pulls = [pull for pull in pulls if states is None or _state(pull) in states]
            is_reversed = orderBy and orderBy["direction"] == "DESC"
            return _page(pulls[:: -1 if is_reversed else 1], partial(_pull, fake), info, **page)

        return {"pullRequests": pull_requests, "pullRequest": lambda _, number: _pull(fake, fake.pull(number))}


def _error(kind, message):
    refusal = Refusal(200, message)
    refusal.response.body = {"data": None, "errors": [{"type": kind, "message": message}]}
    return refusal


def _nodes(node, parents=1):
    """How many a query could return, as GitHub counts them."""
    sizes = [int(each.value.value) for each in getattr(node, "arguments", None) or () if each.name.value in SIZES]
    each = parents * sizes[0] if sizes else parents
    children = node.selection_set.selections if node.selection_set else ()
    return (each if sizes else 0) + sum(_nodes(child, each) for child in children)


def _page(items, shape, info, first=None, last=None, after=None, itemTypes=None):
    if last:
        items, first = items[-last:], last
    if first is None or not 1 <= first <= 100:
        raise _error("EXCESSIVE_PAGINATION", f"`{info.field_name}` takes a `first` of 1 to 100.")
    start = int(after or 0)
    more = {"hasNextPage": start + first < len(items), "endCursor": str(start + first)}
    return {"nodes": [shape(item) for item in items[start : start + first]], "pageInfo": more}


def _actor(user):
    return user and {"__typename": user["type"], "login": user["login"].removesuffix("[bot]")}


def _state(pull):
    return "MERGED" if pull.get("merged") else pull["state"].upper()


def _pull(fake, pull):
    def comment(each):
        return {"body": each["body"], "createdAt": each["created_at"], "author": _actor(each["user"])}

    def force_push(sha):
        return {"__typename": "HeadRefForcePushedEvent", "beforeCommit": sha and _commit(fake, sha)}

    return {
        "number": pull["number"],
        "state": _state(pull),
        "createdAt": pull["created_at"],
        "headRefOid": pull["head"]["sha"],
        "author": _actor(pull["user"]),
        "commits": partial(_page, commits_of(fake, pull)[:MAX_COMMITS], lambda sha: {"commit": _commit(fake, sha)}),
        "comments": partial(_page, [each for each in fake.comments if each["pull"] == pull["number"]], comment),
        "timelineItems": partial(_page, pull.get("replaced", ()), force_push),
    }


def commits_of(fake, pull):
    return (
        pull.get("commits")
        or fake.repo.git("rev-list", "--reverse", f"{pull['base']['sha']}..{pull['head']['sha']}").split()
    )


def _commit(fake, sha):
    def context(_, name):
        for status in reversed(fake.statuses[sha]):
            if status["context"] == name:
                return {
                    "state": status["state"].upper(),
                    "targetUrl": status["target_url"],
                    "createdAt": status["created_at"],
                    "creator": _actor(status["creator"]),
                }
        return None

    return {"oid": sha, "status": {"context": context} if fake.statuses.get(sha) else None}
