"""What the library finds under the entry point `projects`. See `spanmend.review.originals.projects`."""

from connector.project.mirror import mirror, mirror_for_review
from connector.project.write_back import corrected_export, write_back

__all__ = ["corrected_export", "mirror", "mirror_for_review", "write_back"]
