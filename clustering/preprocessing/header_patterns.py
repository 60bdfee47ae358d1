"""Classification of column headers in English, German, French and Spanish."""

import re
import unicodedata
from enum import Enum

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\d_A-Z]*|#")
_ACCENT = re.compile("[\u0300-\u036f]")
# Removed before matching, so that "lines of code" is not a code, nor "sales per year" a year.
_QUALIFIER = re.compile(
    r" (?:of|per|with|to|by|at|pro|mit|par|avec|por|con)\b(?!.* (?:id|zip|post(?:al)? ?code)\b).*"
)
_ENTITY = (
    "(?:account|badge|case|cust|customer|client|emp|employee|invoice|item|member|movie|order"
    "|participant|patient|person|player|product|record|respondent|row|sample|store|student|subject"
    "|ticket|user|artikel|kunden?|proband|probe|teilnehmer|commande|echantillon|eleve|repondant"
    "|alumno|cliente|encuestado|muestra|paciente|participante|pedido)"
)
_NUMBER = "(?:no|nr|num|number|numero|key|ref)"
_COUNT = re.compile(rf"(?:.* )?(?:{_NUMBER}|#) of ")


class HeaderType(Enum):
    """Each value is a pattern for the whole header. The first type that matches applies."""

    ID = (
        rf"(?:.* )?id(?: .*)?|{_ENTITY} ?(?:id|code|{_NUMBER})|{_NUMBER} (?:d[eu]? )?{_ENTITY}"
        r"|(?:code|codigo) (?:postal|insee|de .*)|postal|iso num(?:eric)?"
        r"|(?:.* )?(?:#|u?uid|guid|geoid|identifi(?:er|ant|cador)|code|codigo|barcode|sku|ean|upc"
        r"|gtin|isbn|dni|siret|siren|zip|zipcode|post(?:al)?code|plz|postleitzahl|fips"
        r"|(?:state|county)fp|(?:row)?names?|\w*nummer|\w{2,}(?:el|en|ungs|al)nr)"
    )
    # The types below also match features ("egg number", "mobile"), so the values must agree.
    ENTITY = rf"{_ENTITY}|index"
    RANK = r"no|rank|ranking|rk|pos|position|place|rang|platz|puesto"
    NUMBERING = rf"(?:.* )?{_NUMBER}|numero de .*"
    PHONE = r"(?:.* )?(?:(?:tele)?phone|tel|telefono?|fax|mobile?|handy|movil|portable)"
    CLASS = (
        r"(?:.* )?(?:label|class|cluster|group|target|category|segment|type|species|batch|replicate"
        r"|gruppe|klasse|kategorie|typ|groupe|classe|categorie|grupo|clase|categoria|tipo)"
    )
    YEAR = r"(?:.* )?(?:year|yr|season|jahr|saison|annee|ano|temporada)(?: .*)?"
    DATE_PART = r"month|day|week|quarter|monat|tag|quartal|mois|jour|mes|dia|trimestre"
    DATE = r"(?:.* )?(?:date|datum|fecha|timestamp|datetime)(?: .*)?|created|updated|modified"


_PATTERNS = {header_type: re.compile(header_type.value) for header_type in HeaderType}
_NAME_WORDS = {"name", "names", "rownames", "title", "nachname", "titel", "nom", "titre", "nombre"}


def classify_header(header: str) -> HeaderType | None:
    """Return the type that the header of an integer column suggests, if any."""
    phrase = " ".join(_split_words(header))
    if _COUNT.match(phrase):
        return None
    if header.strip().lower() in ("no.", "nr.", "nr", "n°", "nº"):
        return HeaderType.ID
    subject = _QUALIFIER.sub("", phrase)
    header_type = next((key for key, regex in _PATTERNS.items() if regex.fullmatch(subject)), None)
    if header_type in (HeaderType.ID, HeaderType.PHONE, HeaderType.DATE):
        return header_type
    # A numbered header, such as "Sample 12" or "Day 3", names a column of measurements.
    return None if any(map(str.isdigit, header)) else header_type


def is_name_header(header: str) -> bool:
    return not _NAME_WORDS.isdisjoint(_split_words(header))


def _split_words(header: str) -> list[str]:
    unaccented = _ACCENT.sub("", unicodedata.normalize("NFKD", header.replace("°", "o")))
    return [word.lower() for word in _WORD.findall(unaccented)]
