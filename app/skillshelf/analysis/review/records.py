"""Makes the baseline's record of a subject."""

from skillshelf.analysis.packs import is_installed
from skillshelf.analysis.review.dangers import dangers_of
from skillshelf.analysis.review.subjects import Subject
from skillshelf.model.inventory import Inventory
from skillshelf.model.review import Seen


def record_of(inventory: Inventory, subject: Subject) -> Seen:
    """Returns a record of the subject as it is on the disk."""
    return Seen(
        key=subject.key,
        name=subject.name,
        path=subject.path,
        files=subject.content.digests,
        pack=subject.pack_name(inventory),
        owner=subject.owner,
        costs=subject.costs(inventory),
        version=subject.version(inventory),
        dangers=[danger.id for danger in dangers_of(inventory, subject)],
        is_misnamed=subject.skill is not None and not is_installed(subject.skill),
    )
