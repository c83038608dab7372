from support.sources import Folder, scan

from hardwon.sources.sections import split_sections

NOTE = """---
tags: [Homelab]
host: "[[Servers/Atlas]]"
since: 2026-03-02
owner:
---
Restore with [[Restic#Snapshots]] or [[Tape|the old way]], see ![[Plan.md#^a1]]. #ops/backup #12 ^step-1
%% hidden
remark %%
```sh
if [[ -f x ]]; then printf '%%s %%s' #comment
```
Write `[[Name]]` to link.
"""


def test_a_note_reads_as_it_does_in_obsidian(tmp_path):
    vault = Folder(tmp_path / "notes", "obsidian")
    for name in ("Ops/Backups.md", ".obsidian/notes.md", ".trash/Old.md"):
        vault.put(name, NOTE)
    (note,) = scan(vault.block, tmp_path)[0].values()
    (section,) = split_sections(note)
    assert section.text == (
        "Backups\n\ntags: Homelab\nhost: Atlas\nsince: 2026-03-02\n\n"
        "Restore with Restic > Snapshots or the old way, see Plan. #ops/backup #12\n\n"
        "```sh\nif [[ -f x ]]; then printf '%%s %%s' #comment\n```\n\nWrite `[[Name]]` to link."
    )
    assert section.end_line == 13
    assert note.details == {"tags": ["homelab", "ops/backup"], "links": ["Plan", "Restic", "Servers/Atlas", "Tape"]}
