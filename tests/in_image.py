"""Reviews a pull request inside the built image, against the fakes: python -m tests.in_image docker|buildah IMAGE"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.action.project import Project
from tests.fakes.github import FakeGitHub
from tests.fakes.scripted import injection
from tests.fakes.vendors import FakeVendors

VENDORS = ("anthropic", "openai", "gemini")


def buildah(*args):
    return subprocess.run(["buildah", *args], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def run_in_image(engine, image, launch, folder):
    """As the runner does it: the image's own entry point, in a mounted workspace, with only the job's variables."""
    options = [f"--env={name}={value}" for name, value in launch.environ.items()]
    options += ["--env=PYTHONPATH=.", f"--volume={folder}:{folder}", "--network=host"]
    if engine == "docker":
        command = ["docker", "run", "--rm", f"--workdir={launch.workspace}", *options, image]
    else:  # `buildah run` ignores the entry point
        entry = json.loads(buildah("inspect", "--type=image", image))["OCIv1"]["config"]["Entrypoint"]
        container = buildah("from", "--pull=never", image)
        command = ["buildah", "run", f"--workingdir={launch.workspace}", *options, container, "--", *entry]
    return launch.finish(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True))


def main(engine, image):
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        FakeGitHub(Path(folder, "origin")) as github,
        FakeVendors() as vendors,
    ):
        project = Project(github, vendors, Path(folder))
        (project.workspace / "json.py").write_text("raise SystemExit('imported from the workspace')")

        project.models_say(injection())
        run = run_in_image(engine, image, project.open(keys=VENDORS, launch=True), folder)
        assert (run.code, project.states()) == (1, ["pending", "failure"]), run.log
        assert run.report["findings"][0]["agreement"] == len(VENDORS), run.log

        pull = project.create_pull({"tax.py": "print(rate)\n"}, branch="tax")
        keyless = project.pull_event(pull=pull, keys=(), launch=True)
        run = run_in_image(engine, image, keyless, folder)
        assert run.code == 1, run.log
        assert [finding["title"] for finding in run.report["findings"]] == ["Undefined name"], run.log
    print("The image reviews a pull request, with three vendors and with none.")


if __name__ == "__main__":
    main(*sys.argv[1:])
