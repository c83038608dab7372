"""The connector for skills alone."""

from hardwon.catalog.read.folder import CatalogConnector
from hardwon.catalog.read.skill_files import read_skills


class SkillsConnector(CatalogConnector):
    readers = (read_skills,)
