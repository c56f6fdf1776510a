import time

import pytest

from reviewer.errors import InputError
from reviewer.github.client import Client, GitHubError
from tests.fakes.github_server import ACTIONS_BOT, Response

WRITE = {"pull-requests": "write"}


@pytest.fixture
def waits():
    return []


@pytest.fixture
def client(github, waits):
    return github.client(WRITE, sleep=waits.append)


def test_a_list_is_read_over_all_its_pages(github, client):
    for number in range(250):
        github.add_comment(1, "developer", str(number))
    assert [comment["body"] for comment in client.pages("issues/1/comments")] == [str(n) for n in range(250)]
    assert len(github.requests) == 3


def test_a_next_page_on_another_server_is_not_followed(github, client):
    with type(github)(github.repo.path) as other:
        github.route("GET", "tags", None, lambda _: Response(200, [1], {"Link": f'<{other.api_url}/x>; rel="next"'}))
        with pytest.raises(GitHubError, match="another server"):
            list(client.pages("tags"))


def test_a_missing_permission_names_the_line_to_add_and_is_not_retried(github, client, waits):
    with pytest.raises(GitHubError, match="Add `statuses: write` under `permissions:`") as caught:
        client.request("POST", "statuses/abc", {"state": "pending"}, needs="statuses: write", repeatable=True)
    assert (caught.value.status, caught.value.denied, waits) == (403, True, [])


@pytest.mark.parametrize(
    ("status", "message", "headers", "expected"),
    [
        (403, "You have exceeded a secondary rate limit", {"retry-after": "7"}, [7, 7]),
        (403, "You have exceeded a secondary rate limit", {}, [60, 120]),
        (429, "Too many requests", {}, [60, 120]),
    ],
)
def test_a_rate_limit_is_waited_out(github, client, waits, status, message, headers, expected):
    github.fail("POST", status, message, headers=headers, times=2)
    client.request("POST", "issues/1/comments", {"body": "once"})
    assert (waits, len(github.comments)) == (expected, 1)


def test_a_spent_primary_limit_is_waited_out_until_its_reset(github, client, waits):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 300)}
    github.fail("GET", 403, "API rate limit exceeded", headers=headers, times=1)
    assert client.get("pulls") == []
    assert waits == [pytest.approx(300, abs=30)]


@pytest.mark.parametrize("first", [{}, {"data": None}])
def test_a_graphql_rate_limit_comes_with_status_200_and_is_waited_out(github, client, waits, first):
    answers = iter([first | {"errors": [{"type": "RATE_LIMITED", "message": "Slow down"}]}])
    github.reword("POST graphql", lambda answer: next(answers, answer))
    assert (client.graphql("query Viewer { viewer { login } }")["viewer"]["login"], waits) == (ACTIONS_BOT, [60])


def test_a_rate_limit_that_outlasts_the_deadline_is_not_a_missing_permission(github, client, waits):
    github.fail("GET", 403, "secondary rate limit", headers={"retry-after": "3600"})
    with pytest.raises(GitHubError, match="Try again in 60 min") as caught:
        client.get("pulls", needs="pull-requests: read")
    assert (caught.value.denied, waits) == (False, [])


def test_a_server_error_is_retried_only_where_that_cannot_post_twice(github, client):
    github.fail("GET", 502, times=2)
    github.fail("POST", 502, times=1)
    assert client.get("pulls") == []
    with pytest.raises(GitHubError, match="502"):
        client.request("POST", "issues/1/comments", {"body": "text"})
    assert [request.method for request in github.requests] == ["GET", "GET", "GET", "POST"]


def test_nothing_is_sent_once_the_time_is_up(github, client):
    client.finish_within(0)
    with pytest.raises(GitHubError, match="No time was left"):
        client.get("pulls")
    assert github.requests == []


def test_a_graphql_error_has_a_status(client):
    with pytest.raises(GitHubError, match="issues: read") as caught:
        client.graphql("query ClosingIssues { x }", needs="issues: read")
    assert caught.value.denied


def test_a_page_of_html_is_an_error(github, client):
    github.route("GET", "tags", None, lambda _: Response(200, b"<html>Sign in</html>"))
    with pytest.raises(GitHubError, match="not JSON"):
        client.get("tags")


def test_a_mangled_token_is_refused_without_being_shown():
    with pytest.raises(InputError) as caught:
        Client("acme/shop", "first\nsecond")
    assert "first" not in str(caught.value)


@pytest.mark.parametrize(
    ("environ", "api", "graphql"),
    [
        ({}, "https://api.github.com", "https://api.github.com/graphql"),
        ({"GITHUB_SERVER_URL": "https://git.test/"}, "https://git.test/api/v3", "https://git.test/api/graphql"),
        (
            {"GITHUB_SERVER_URL": "https://acme.ghe.com/"},
            "https://api.acme.ghe.com",
            "https://api.acme.ghe.com/graphql",
        ),
        ({"GITHUB_SERVER_URL": "https://myghe.com"}, "https://myghe.com/api/v3", "https://myghe.com/api/graphql"),
        (
            {"GITHUB_API_URL": "https://a.test", "GITHUB_GRAPHQL_URL": "https://g.test"},
            "https://a.test",
            "https://g.test",
        ),
    ],
)
def test_enterprise_addresses_are_honoured(environ, api, graphql):
    client = Client.from_environ("acme/shop", environ)
    assert (client.api_url, client.graphql_url) == (api, graphql)
