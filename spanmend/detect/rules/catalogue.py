"""Every built-in rule, in the order in which they are tried on a mention."""

from spanmend.detect.rules.determiner import determiner
from spanmend.detect.rules.possessive import possessive
from spanmend.detect.rules.punctuation import punctuation

RULES = {rule.name: rule for rule in (determiner, possessive, punctuation)}
