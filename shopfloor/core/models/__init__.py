from shopfloor.core.models.accounts import Delegation, Token, User
from shopfloor.core.models.messages import Delivery, Notice, Webhook
from shopfloor.core.models.records import Entry, Job, StoredAnswer, Upload
from shopfloor.core.models.site import Site

__all__ = [
    "Delegation",
    "Delivery",
    "Entry",
    "Job",
    "Notice",
    "Site",
    "StoredAnswer",
    "Token",
    "Upload",
    "User",
    "Webhook",
]
