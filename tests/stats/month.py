"""November in three repositories that share a policy: two weeks in advisory mode, then two with the check enforced.

All that is stored comes from real runs of the Action, but for one pull request that release 0.1.0 left.
"""

from datetime import UTC, datetime, timedelta

from reviewer.config.settings import CONFIG_PATH
from tests.action.project import FIXED, Project
from tests.fakes.github_organisation import add_repository
from tests.fakes.github_survey import READ, Survey, commits_of
from tests.fakes.scripted import CONFIRMED, ORDERS, injection, reply, said
from tests.fakes.vendors import Fail
from tests.stats.stored import add_pull, add_released

REPOSITORIES = ("acme/shop", "acme/payments", "acme/labs")
POLICY = """\
reviewers:
  - {name: thorough, provider: openai, effort: high, price: {input: 10, output: 10}}
  - {name: quick, provider: openai, effort: low, price: {input: 2, output: 2}}
github: {skip: {authors: ["dependabot[bot]"]}}
"""
LENIENT = "gate: {paths: [{paths: [sketches/], priority: none}]}\n"
BOT_WRITES = {"pull-requests": "write", "statuses": "write"}
TOKENS = 2_500  # each way in every call, so that one costs 5 cents of `thorough` and 1 of `quick`

INJECTION, NULL = injection(), said()
LOOP = said(
    line=11,
    category="performance",
    priority="P2",
    severity=4,
    title="Pages are fetched one by one",
    description="Every page waits for the one before it, which is slow for long lists.",
    quote="rows += api.next_page()",
)
IS_FIXED = {"ruling": "refuted", "reason": "The id is a parameter now.", "quote": FIXED.split("\n")[1].strip()}
IS_WRONG = {"ruling": "refuted", "reason": "`first` raises on no row.", "quote": ORDERS.split("\n")[1].strip()}


class Clock:
    def __init__(self):
        self.time = datetime(2026, 10, 20, 9, tzinfo=UTC)

    def text(self):
        return f"{self.time:%Y-%m-%dT%H:%M:%SZ}"


class Repository:
    """Each event is an hour after the last, and a review takes the seconds that it is given."""

    def __init__(self, github, vendors, directory, clock, own_config=""):
        self.github, self.clock = github, clock
        self.project = Project(github, vendors, directory)
        self.policy = add_repository(github, "acme/policy", directory.parent / "policy")
        self.project.configure(f"extends: acme/policy\n{own_config}")
        github.route("GET", r"pulls/(\d+)/commits", "pull-requests: read", self._signed_commits)

    def open(self, day, seconds, *both, path="orders.py", author="developer", **replies):
        self.clock.time = datetime(2026, 11, day, 9, tzinfo=UTC)
        branch = f"change-{len(self.github.pulls) + 1}"
        self.number = self.project.create_pull({path: ORDERS}, branch=branch, author=author)
        self.pull["created_at"] = self.clock.text()
        self.project.pull_event("opened", **self._event(seconds, *(each | {"path": path} for each in both), **replies))
        return self

    def push_fix(self, seconds, *both, force=False):
        before, branch = self.pull["head"]["sha"], self.pull["head"]["ref"]
        if force:
            self.pull["replaced"] = [before]
            self.github.repo.git("checkout", "-q", "-B", branch, "main")
        self.project.push({"orders.py": FIXED}, **self._event(seconds, *both, ruling=IS_FIXED, about=INJECTION))
        return self

    def say(self, command, seconds=0, **replies):
        """`{id}` is that of the pull request's last finding with a thread."""
        ids = [t["body"].split()[2] for t in self.github.threads if t["pull"] == self.number]
        self.project.comment(command.format(id=ids[-1] if ids else ""), **self._event(seconds, **replies))
        return self

    def close(self, *, merged=True):
        self.pull.update(state="closed", merged=merged, commits=commits_of(self.github, self.pull))

    def schedule(self):
        self.project.schedule(inputs={"config_token": self.policy.token})

    @property
    def pull(self):
        return self.github.pulls[self.number]

    def _event(self, seconds, *both, quick=(), ruling=CONFIRMED, about=None, is_down=False):
        self.clock.time += timedelta(hours=1)
        end = self.clock.time + timedelta(seconds=seconds)

        def respond(call):
            self.clock.time = end
            is_quick = call.body["reasoning"]["effort"] == "low"
            with self.github.lock:
                self.pull["billed"] = self.pull.get("billed", 0) + (0 if is_down else 0.01 if is_quick else 0.05)
            if is_down:
                return Fail("server")
            if call.kind != "review":
                return ruling if about is None or about["description"] in call.text else CONFIRMED
            return reply(*both, *(quick if is_quick else ()))

        self.project.vendors.respond = respond
        options = {"pull": self.number, "inputs": {"config_token": self.policy.token}}
        return options | ({"permissions": READ | BOT_WRITES} if self.pull["user"]["type"] == "Bot" else {})

    def _signed_commits(self, request, number):
        pull = self.github.pull(number)
        signed = {"author": pull["user"], "committer": pull["user"], "commit": {"verification": {"verified": True}}}
        return self.github.page(request, [signed | {"sha": sha} for sha in commits_of(self.github, pull)])


def play(fakes, vendors, directory, clock):
    shop, payments, labs = (
        Repository(fake, vendors, directory / str(place), clock, LENIENT if place == 2 else "")
        for place, fake in enumerate(fakes)
    )
    shop.policy.commit({CONFIG_PATH: POLICY + "gate: {enforce: false}\n"})
    clock.time = datetime(2026, 11, 2, 8, tzinfo=UTC)
    add_released(labs.project, "dismissed", merged=True)  # two blocks, both dismissed
    add_pull(labs.github, created_at="2026-10-20T09:00:00Z", merged=True)  # before the Action was set up

    shop.open(2, 40).close()
    shop.open(3, 95, INJECTION).push_fix(50).close()
    payments.open(4, 60, quick=[LOOP]).close()
    shop.open(5, 80, INJECTION).close()
    labs.open(6, 70, INJECTION, path="sketches/orders.py").close()
    shop.open(10, 30, is_down=True).close()
    payments.open(11, 0, author="dependabot[bot]").close()
    shop.open(12, 110, NULL)

    clock.time = datetime(2026, 11, 16, 9, tzinfo=UTC)
    shop.policy.commit({CONFIG_PATH: POLICY})
    shop.schedule()

    shop.open(17, 75, quick=[NULL]).say("/review dismiss {id} The route checks the id").close()
    payments.open(18, 130, INJECTION).say("/review bypass Checkout is down").close()
    payments.open(19, 85, NULL).say("/review appeal {id} No row is an error here", 20, ruling=IS_WRONG).close()
    labs.open(20, 45).close()
    labs.github.comments.pop()  # someone deletes the summary
    shop.open(24, 90, INJECTION).push_fix(55, force=True).close()
    payments.open(25, 240, INJECTION, NULL).push_fix(65, NULL).say("/review dismiss {id} It cannot be None").close()
    payments.open(26, 30, is_down=True).say("/review", 35).close()
    labs.open(27, 100, INJECTION).close(merged=False)
    return Survey(*fakes)
