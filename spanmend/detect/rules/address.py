"""E-mail and web addresses are not mentions (guidelines, supplement A).

A company named after its site is one: Amazon.com.
"""

import re

from spanmend.detect.kinds import ONTONOTES
from spanmend.detect.rules.rule import Mention, Proposal, rule

_ADDRESS = re.compile(
    r"(https?://|ftp://|www\.|mailto:).+|[\w.+-]+@[\w-]+(\.[\w-]+)+|[\w.-]+\.(com|org|net|gov|edu)/.*"
)


@rule("address", only=ONTONOTES | {"MISC"})
def address(mention: Mention) -> Proposal | None:
    if not _ADDRESS.fullmatch("".join(mention.lowered)):
        return None
    return Proposal((), "Unmark e-mail and web addresses", "An e-mail or web address is not a mention", 0.9)
