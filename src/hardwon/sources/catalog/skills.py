"""The connector for skills alone."""

from hardwon.sources.catalog.folder import CatalogConnector
from hardwon.sources.catalog.skill_files import read_skills


class SkillsConnector(CatalogConnector):
    readers = (read_skills,)
