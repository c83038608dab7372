"""Reading the catalog: Ansible playbooks and `SKILL.md` skills."""
