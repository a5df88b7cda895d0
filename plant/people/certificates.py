"""Either change has every live plan checked again."""

from datetime import date

from django.core.files import File

from plant.people.models import Certificate
from shopfloor.core import clock, site, uploads
from shopfloor.core.actors import Actor, require
from shopfloor.core.database import Lock
from shopfloor.core.errors import Conflict, Refusal
from shopfloor.core.writes import record, write


def renew(
    actor: Actor, certificate: Certificate, *, issued_on: date, scan: File, expires_on: date | None = None
) -> None:
    """This also ends a suspension."""
    require(actor, "people.change_certificate")
    if issued_on > site.plant_today():
        raise Refusal("That is in the future, so it would take away the certificate that they have.", "issued_on")
    with write(Lock.REGISTER):
        certificate.refresh_from_db()
        if certificate.expires_on and expires_on is None:
            raise Refusal("The last one had an expiry, so give the new one's.", "expires_on")
        before = {"issued_on": certificate.issued_on, "expires_on": certificate.expires_on}
        certificate.issued_on, certificate.expires_on = issued_on, expires_on
        certificate.suspended_at, certificate.suspended_because = None, ""
        site.validate(certificate)
        subject = _subject(certificate)
        certificate.scan = uploads.store(
            actor, scan, subject=subject, permission="people.see_scans", field="scan", kinds=uploads.DOCUMENTS
        )
        certificate.save()
        site.revise()
        record(actor, "certificate.renewed", subject, before=before, issued_on=issued_on, expires_on=expires_on)


def suspend(actor: Actor, certificate: Certificate, *, reason: str) -> None:
    require(actor, "people.change_certificate")
    # The floor's lock too, so that no dispatch that relied on the certificate commits after this does.
    with write(Lock.REGISTER), write(Lock.FLOOR):
        in_force = Certificate.objects.filter(pk=certificate.pk, suspended_at=None)
        if not in_force.update(suspended_at=clock.now(), suspended_because=reason):
            raise Conflict("It is already suspended.")
        site.revise()
        record(actor, "certificate.suspended", _subject(certificate), text={"reason": reason})


def _subject(certificate: Certificate) -> str:
    return f"{certificate.worker_id} {certificate.qualification_id}"
