"""Stop word lists by language, and the detection of noise tokens."""

from functools import cache

import regex  # type: ignore[import-untyped, unused-ignore]

ENGLISH = "en"

# Replaces the English list of stopwordsiso, which has hundreds of content words, like "computer".
_ENGLISH_WORDS = """
    about above according across actually after again against ago ain all almost along already also
    although always am among an and another any anybody anyone anything anyway anywhere are aren
    around as at away back be became because become becomes been before behind being below besides
    between beyond both but by came can cannot come comes coming could couldn despite did didn do
    does doesn doing don done down during each eg eight either else enough especially etc even ever
    every everybody everyone everything far few first five for four from further gave get gets
    getting give given gives go goes going gone got had hadn has hasn have haven having he her here
    hers herself him himself his how however ie if in indeed inside instead into is isn it its
    itself just know known knows last least less let lets like likely ll lot lots made make makes
    making many may maybe me might more most mostly mr mrs ms much must my myself nearly neither
    never next nine no nobody none nor not nothing now of off often oh ok okay on once one ones only
    onto or other others otherwise our ours ourselves out over own per perhaps please probably put
    quite rather re really said same saw say saying says see seem seemed seems seen seven several
    shall she should shouldn since six so some somebody someone something sometimes somewhere soon
    still such take taken takes taking tell ten than that the their theirs them themselves then
    there therefore these they thing things think third this those though three through throughout
    thus till to together told too took toward towards two under unless until up upon us use used
    uses using ve very via want wanted wants was wasn way we well went were weren what whatever when
    whenever where whereas wherever whether which while who whoever whom whose why will with within
    without would wouldn yeah yes yet you your yours yourself yourselves
"""
# Fragments of "2nd", "$3bn", URLs and HTML, which also occur in imported word count tables.
_FRAGMENTS = "st nd rd th bn mn pm amp gt lt nbsp quot href http https www"
# Content words (war, work, money, government, time) to remove from the other stopwordsiso lists.
_CONTENT_WORDS = """
    война вода город голова голос дверь деньги дом дорога друг душа жена женщина жизнь земля книга
    комната любить мать машина мир москва народ ночь отец работа работать ребенок россия русский
    свет сила советский стол страна улица утро вечер время человек люди
    empleo trabajo trabajar tiempo verdad país estado poder valor horas
    casa città governo lavoro ministro paese stato tempo vita uomo donna consiglio persone
    trabalho sistema estado apoio área conselho grupo pessoas poder questão relação tempo valor
    recht zeit mann mensch menschen tag uhr
    parole valeur droite état
"""
# A single letter is an initial or a fragment of a contraction, except in Han and Hangul.
# Hiragana tokens are Japanese inflections and particles.
_NOISE_TOKEN = regex.compile(r"[^\p{Han}\p{Hangul}]|[\p{Hiragana}ー]+")


@cache
def load_stop_words() -> dict[str, frozenset[str]]:
    """Return the lists by ISO 639-1 code, with English first."""
    import stopwordsiso

    content_words = set(_CONTENT_WORDS.split())
    codes = sorted(stopwordsiso.langs() - {ENGLISH})
    lists = {code: frozenset(stopwordsiso.stopwords(code) - content_words) for code in codes}
    return {ENGLISH: frozenset((_ENGLISH_WORDS + _FRAGMENTS).split()), **lists}


def is_noise_token(word: str) -> bool:
    return (len(word) == 1 or not word.isascii()) and bool(_NOISE_TOKEN.fullmatch(word))
