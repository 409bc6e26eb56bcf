import pytest
from helpers import commit, git, write


@pytest.fixture
def repository(project, monkeypatch):
    """A real one, with a first commit on main."""
    for name in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{name}_NAME", "test")
        monkeypatch.setenv(f"GIT_{name}_EMAIL", "test@example.test")
    git("init", "-q", "-b", "main")
    write("README.md", "# Shop\n")
    commit()
    return project
