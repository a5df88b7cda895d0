from pathlib import Path

from incidents.models import Clause, Playbook, Rule
from shopfloor.core.tabular.table import Table

_STARTERS = Path(__file__).with_name("starters")

CLAUSES = Table("clauses", Clause, ("code", "summary", "link"), starter=_STARTERS / "clauses.csv")
RULES = Table(
    "rules",
    Rule,
    ("code", "summary", "limit", "site_policy", "clauses", "scope"),
    starter=_STARTERS / "rules.csv",
    fixed_rows=True,
    versioned=True,
)
PLAYBOOKS = Table(
    "playbooks",
    Playbook,
    tuple(field.name for field in Playbook._meta.fields),
    starter=_STARTERS / "playbooks.csv",
    fixed_rows=True,
)
