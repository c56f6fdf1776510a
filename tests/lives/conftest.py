from tests.action.conftest import github, project

__all__ = ["github", "project"]
