import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
IMAGE = "registry.invalid/owner/consensus-review@sha256:" + "0a" * 32


@pytest.fixture
def action(tmp_path):
    return Path(shutil.copy(ROOT / "action.yml", tmp_path))


def pin(action, image):
    return subprocess.run([ROOT / "scripts/pin-image", action, image], capture_output=True).returncode


def test_only_the_image_changes_and_only_once(action):
    expected = yaml.safe_load(action.read_text())
    expected["runs"]["image"] = f"docker://{IMAGE}"
    assert pin(action, IMAGE) == 0
    assert yaml.safe_load(action.read_text()) == expected
    assert pin(action, IMAGE) == 2


@pytest.mark.parametrize("image", ["registry.invalid/a:latest", "registry.invalid/a@null", ""])
def test_anything_but_a_digest_is_refused(action, image):
    assert pin(action, image) == 2
    assert action.read_text() == (ROOT / "action.yml").read_text()
