"""Small catalogs of playbooks and skills."""

from hardwon.errors import Unavailable


def play(name="", tasks="", hosts="all", comment="", roles=""):
    lines = [f"# {comment}"] * bool(comment) + [f"- hosts: {hosts}"] + [f"  name: {name}"] * bool(name)
    return "\n".join([*lines, f"  roles: [{roles}]" if roles else f"  tasks: [{tasks}]"]) + "\n"


def skill(name, description, body="", fields=""):
    return f"---\nname: {name}\ndescription: {description}\n{fields}---\n{body}\n"


PLAYBOOKS = {
    "zulip/main.yml": play("Team chat server", "{apt: {name: zulip}}"),
    "zulip/backup.yml": play(tasks="{archive: {path: /srv/zulip, dest: '{{ archive_file }}'}}"),
    "remove_zulip.yml": play(tasks="{apt: {name: zulip, state: absent}}"),
    "squid.yml": play("Caching web proxy", "{apt: {name: squid}}"),
    "envs/prod/ledger.yml": play("Deploy the accounting app", roles="ledger"),
    "envs/stage/ledger.yml": play("Deploy the accounting app", roles="ledger"),
    "envs/stage/kiosk.yml": play(roles="kiosk"),
    "ops/x1.yml": play("Rotate the backup encryption keys", "{command: rekey}"),
    "ops/reboot.yml": play(tasks="{reboot: null}"),
}
SKILLS = {
    "xlsx/SKILL.md": skill("xlsx", "Read and write Excel spreadsheets, with formulas and pivot tables."),
    "charts/SKILL.md": skill("charts", "Draw bar charts and line plots of data.", fields="requires: [palette]\n"),
    "palette/SKILL.md": skill("palette", "Our brand's colours.", "Prerequisite: the `fonts` skill."),
    "fonts/SKILL.md": skill("fonts", "Licensed typefaces."),
    "migrations/SKILL.md": skill("migrations", "Write and apply database schema migrations with Alembic."),
    "subtitles/SKILL.md": skill("subtitles", "Transcribe the speech of a video into subtitle files."),
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


class BrokenModel:
    """Has the real model's name, and fails on use."""

    def __init__(self, name="broken"):
        self.name = name

    def embed(self, texts):
        raise Unavailable("The model does not load.")
