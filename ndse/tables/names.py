"""What a column's name says about its values."""

import re

_PERSON = (
    "patient|customer|cust|client|user|person|member|employee|emp|staff|student|pupil|subject|participant|respondent"
    "|account|acct|household|driver|owner|author|guest|player|donor|applicant|buyer|seller|tenant|passenger|doctor"
    "|card|policy|contact|visitor|borrower|child|kunde|kunden|cliente|paciente"
)
_THING = (
    "town|city|village|county|district|borough|region|state|province|country|nation|zone|area|place|location|site"
    "|station|airport|port|origin|destination|route|store|shop|branch|plant|warehouse|department|dept|ward|team|school"
    "|hospital|product|item|article|sku|model|make|manufacturer|brand|category|subcategory|type|class|group|species|variety|genre"
    "|colou?r|diagnosis|drug|language|currency|job|occupation|title|role|age|year|month|week|day|hour"
)
_CODE = "zip|zipcode|postcode|postal|plz|fips|code"
_ID = "id|uuid|guid|ssn|iban|mrn|passport"
_SERIAL = "no|nr|num|number|key|idx|index|row|ref|serial"


def _has(pattern: str, name: str) -> bool:
    """Whether the name's words, in lower case and with single spaces, end in the pattern."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no").lower()))
    return re.search(rf"(?:^| )(?:{pattern})(?: ?\d)?$", words) is not None


def is_personal_id(name: str) -> bool:
    """Such as ``patient_id``, ``CustomerNo`` or ``email``."""
    contact = "e ?mail(?: address)?|(?:tele)?phone(?: number)?|mobile|ssn|iban|mrn|passport|login|ip(?: address)?"
    return _has(f"(?:{_PERSON}) ?(?:{_ID}|{_SERIAL}|code)|{contact}", name)


def is_person(name: str) -> bool:
    """Such as ``patient``, ``customer name`` or ``name``."""
    return _has(f"(?:{_PERSON})(?: ?name)?|(?:^|full ?)name", name)


def is_personal_text(name: str) -> bool:
    """Such as ``last_name`` or ``address``, which several people can share."""
    return _has("(?:first|last|given|family|middle|maiden|sur|fore|nick) ?name|street|address(?: line)?", name)


def is_id(name: str) -> bool:
    return _has(_ID, name)


def is_serial(name: str) -> bool:
    """Such as ``invoice_no``. Unlike an id's, such a name may also be a count's."""
    return _has(_SERIAL, name)


def is_code(name: str) -> bool:
    """Such as ``zip`` or ``store_id``: numbers there are names."""
    return _has(f"{_CODE}|(?:{_THING}) ?id", name)


def is_thing(name: str) -> bool:
    """Such as ``town`` or ``product name``: no person, however few rows each value has."""
    return _has(f"(?:{_THING})(?: ?(?:name|id|{_SERIAL}))?|{_CODE}", name) and not is_personal_id(name)
