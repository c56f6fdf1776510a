"""The issues that a pull request closes, as a spec."""

from reviewer.github.client import Client

_QUERY = """
query ClosingIssues($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 10) { nodes { title body repository { nameWithOwner } } }
    }
  }
}
"""


def closing_issues(client: Client, number: int) -> str | None:
    """Only this repository's issues: a pull request must not pull another's private text into a public report."""
    owner, name = client.repository.split("/")
    data = client.graphql(_QUERY, needs="issues: read", owner=owner, name=name, number=number)
    issues = filter(None, data["repository"]["pullRequest"]["closingIssuesReferences"]["nodes"])
    ours = [issue for issue in issues if issue["repository"]["nameWithOwner"].lower() == client.repository.lower()]
    return "\n\n".join(f"# {issue['title']}\n\n{issue['body']}" for issue in ours) or None
