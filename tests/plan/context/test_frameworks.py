import json

import pytest

from reviewer.plan.blocks import PROMPTS
from reviewer.plan.context.frameworks import FRAMEWORKS
from tests.prompting import guidance_for


def package(*names, group="dependencies"):
    return json.dumps({"name": "express", group: dict.fromkeys(names, "1")})


def detected(path, files):
    return guidance_for([path], files).frameworks[path]


@pytest.mark.parametrize(
    ("path", "manifest", "text", "expected"),
    [
        ("a.ts", "package.json", package("@nestjs/core"), "javascript nestjs"),
        ("app/page.tsx", "package.json", package("next"), "javascript react nextjs"),
        ("a.jsx", "package.json", package("react", group="peerDependencies"), "javascript react"),
        ("a.cjs", "package.json", package("express"), "javascript express"),
        ("a.js", "package.json", package("express-rate-limit", "preact"), "javascript"),
        ("a.js", "package.json", "{broken", "javascript"),
        ("a.js", "package.json", "[]", "javascript"),
        ("a.js", "package.json", '{"dependencies": null}', "javascript"),
        ("a.py", "package.json", package("react"), ""),
        ("a.py", "requirements.txt", "Django>=5\r\n", "django"),
        ("a.py", "requirements-dev.txt", "pytest\r\nflask\r\n", "flask"),
        ("shop/a.py", "requirements/base.txt", "django\n", "django"),
        ("a.py", "requirements.txt", "# flask==3\npytest-django==4\ndjango-stubs\n", ""),
        ("a.py", "pyproject.toml", 'dependencies = ["httpx", "fastapi[standard]>=1"]', "fastapi"),
        ("a.py", "pyproject.toml", '[tool.poetry.dependencies]\nFlask = "^3"', "flask"),
        ("a.py", "pyproject.toml", 'description = "Flask is not used"\nkeywords = ["django"]', ""),
        ("a.py", "setup.cfg", "install_requires =\n    flask\n", "flask"),
        ("a.rb", "Gemfile", 'gem "rails", "~> 8"', "rails"),
        ("a.rb", "Gemfile", "# gem 'rails'\ngem 'rails-html-sanitizer'", ""),
        ("A.java", "pom.xml", "<groupId>org.springframework.boot</groupId>", "spring"),
        ("A.kt", "build.gradle.kts", "alias(libs.plugins.spring.boot)", "spring"),
        ("a.go", "go.mod", "module example", "go"),
    ],
)
def test_a_manifest_names_the_frameworks_of_its_language(path, manifest, text, expected):
    assert detected(path, {manifest: text}) == set(expected.split())


def test_the_nearest_manifest_decides():
    files = {
        "package.json": package("react"),
        "api/package.json": package("express"),
        "tools/package.json": package(),
        "docs/not-package.json": package("next"),
        "api/src/requirements.txt": "flask",
    }
    assert detected("api/src/deep/a.ts", files) == {"javascript", "express"}
    assert detected("tools/a.ts", files) == {"javascript"}
    assert detected("api-client/a.ts", files) == detected("docs/a.ts", files) == {"javascript", "react"}


def test_each_framework_has_its_two_files():
    found = {path.relative_to(PROMPTS / "frameworks").as_posix() for path in PROMPTS.glob("frameworks/*/*")}
    assert found == {f"{name}/{file}" for name in FRAMEWORKS for file in ("PRACTICES.md", "FALSE_POSITIVES.md")}
