"""Real git repositories."""

import subprocess


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
    subprocess.run(["git", *identity, "-C", folder, *map(str, arguments)], check=True, capture_output=True)


def repository(folder, remote=""):
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "start")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def projects_with(store, text):
    """The names of the projects in which some node holds the text."""
    projects = store.records.projects()
    return {projects.name(node.project) for node in store.records.nodes() if text in node.text}
