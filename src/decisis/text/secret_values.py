"""Tells by its shape whether a value can be a credential.

The tests run from the most willing to the least: `is_literal`, `is_chosen`, `is_mixed`, `is_generated`,
`is_key` and `is_surely_a_key`. The surer a value's label is, the more willing a test it gets.
"""

import re
from functools import cache, lru_cache
from itertools import pairwise

MASK = "[secret]"

# For each letter, those that often follow it in English.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwyz b:aeilorstuy c:acehiklorstuy d:abdeilorsu e:abcdefghiklmnopqrstvwxy "
    "f:aefilorstuy g:aeghilnorsu h:aeiort i:abcdefglmnoprstvxz j:eou k:aeils l:acdeilopstuvy m:abeimopsu "
    "n:acdefgiklmnopstuvy o:abcdfgiklmnoprstuvw p:aehiloprstuy q:u r:abcdefgiklmnoprstuvy "
    "s:acefhiklmopstuwy t:acehilmoprstuy u:abcdefgilmnoprst v:aeiov w:aehinors x:ceipt y:ilnpst z:aeiu "
)
_SEPARATORS = frozenset("-_./:,= ")

_UNIT = (
    r"(?:[kmgtp]i?b?|b|[nuµm]?s|h|d|w|y|x|%|st|nd|rd|th|[rqt]p[smd]|fa"
    r"|(?:sec(?:ond)?|min(?:ute)?|hr|hour|day|week|month|yr|year|bit|byte|char|digit|token|req(?:uest)?)s?)"
)
_NUMBER = r"(?:\d{1,3}(?:[,_ ]\d{3})++|\d{1,15}+)(?:\.\d++)?"
_AMOUNT = (
    rf"(?i)[~<>≤≥=+$€£-]{{0,2}}{_NUMBER}(?:{_UNIT}(?:\d{{1,2}}[hms]){{0,2}})?\+?"
    rf"(?:(?:[-–/*^e:]|\.\.){_NUMBER}{_UNIT}?){{0,4}}(?:-(?:per-)?[a-z]{{1,12}})?(?:[/ ][a-z]{{1,12}}){{0,4}}"
    r"|pt?(?:\d{1,4}[ymwdhs]t?){1,4}"
)
_VERSION = (
    r"(?i)(?:[~^<>=]{0,2}v?\d{1,4}(?:\.(?:\d{1,5}|[x*])){1,3}|v\d{1,3})"
    r"(?:[-.]?(?:alpha|beta|rc|dev|pre|post|a|b)\.?\d{0,3}|-[a-z]{2,10}[\d.]{0,5})?(?:\+[\w.]{1,16})?"
    r"|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]{5,24})?"
)
_ALGORITHM_NAME = (
    r"argon|pbkdf|[bs]crypt|yescrypt|sha(?:ke)?|aes|rsa(?:ssa|es)?|hmac|ec(?:dsa|dhe?|ies|c)?|eddsa|oauth|base"
    r"|utf|uuid|ulid|fido|x?chacha|x?salsa|poly|blake|keccak|ripemd|sec[pt]|prime|curve|brainpool|nist|bls|hkdf"
    r"|m?tls|ssl|ssh|saml|oidc|jw[tkse]|paseto|pkcs|ml-?(?:kem|dsa)|kyber|dilithium|ristretto|crc|murmur"
    r"|xxh(?:ash)?|u?int|float|3?des|totp|hotp|scram|ntlm|kerberos|webauthn|sig|dhe|wpa|camellia|fernet|auth(?=0)"
    r"|(?:[hrep]s|ed|sr|md|sm|bn|x|p|a|u|i)(?=[-.]?(?:[2-5]|32|64|128|192|25[46]|384|448|509|512|521|25519)(?!\d))"
)
_ALGORITHM_PART = (
    r"gcm|cbc|ctr|ccm|siv|xts|ecb|kw|oaep|pss|with|and|padding|mgf|bits?|pem|der|id|url|hex|plus|pkce|sae|psk"
    # Only the usual sizes, since `Blake2019` is a password.
    r"|crypt|(?:\d|1[0-6]|20|32|64|96|128|160|192|224|25[456]|38[14]|448|509|512|521|768|1024|1305|2048|3072"
    r"|4096|8192|25519)(?!\d)[bsdik]?"
)
_ALGORITHM = (
    rf"(?i)(?:{_ALGORITHM_NAME})"
    rf"(?:{_ALGORITHM_NAME}|{_ALGORITHM_PART}|[-_/+.# ]|[prtv](?=\d)){{0,20}}"
    r"(?:(?<=-)[a-z]{3,10}ed)?"
    r"|(?:rfc|fips)[- ]?\d[\d-]*|1password|k8s|s3|ec2"
)
_KEYWORD = (
    r"(?i)true|false|yes|no|on|off|null|none|nil|undefined|empty|blank|unset|default|auto|always|never|any|n/a"
    r"|(?:en|dis)abled?|required|optional|mandatory|forbidden|allowed|hidden|masked|redacted|hashed|encrypted"
    r"|str(?:ing)?|text|bytes|bool(?:ean)?|number|integer|varchar|object|secretstr(?:ing)?|value|tbd|todo"
    r"|change[-_]?(?:me|it)|example|placeholder|random|generated|prompt|stdin|env|file|vault|bearer|basic"
    r"|user(?:name)?|n?(?:var)?(?:char|binary)\(\d+\)?"
)
_ITS_OWN_NAME = r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api)?key|credentials?)"
_PLACEHOLDER = (
    r"\W{0,3}|[*•.#_?-]+|.*(?:\*{5}|x{5}|X{5}|\.{3}|…|•{3}).*|(?:[a-z-]{1,12}[-_])?([xyzXYZ*])\1{2,}"
    rf"|(?i:(?:[:$]|(?:[a-z]+[-_ ])?your[a-z_ -]*)?{_ITS_OWN_NAME}(?:[-_ ]here|\?)?)"
)
# Variables, templates and lists. A closing bracket is optional, since `value_at` cuts it off.
_VARIABLE = (
    r"\\?\$(?:[A-Z_][A-Z\d_]*(?:[/:$].*)?|\d|\{.*|\((?:[A-Z\d_]+\)?|[a-z]{2,12}(?: .*|\))?)|env:\w+)"
    r"|#?\{\{.*|\{\d?\}?|%(?:[sdv]|[A-Z][A-Z\d_]*%|\([a-z_]+\)s)|ENC\[.*|id=[a-z]+,.*"
    r'|\[[a-z]{3,}(?:[-_][a-z\d]+)+|\{".*'
)
_LOOKUP = (
    r"(?:os|process|import\.meta|env|secrets|vars?|local|module|data|settings|config|cfg|self|this|args|user"
    r"|req(?:uest)?)\.[A-Za-z_]{2}(?:(?!\d\d)[\w.])*(?:[(\[].*)?"
    r"|(?:[a-z_][a-z\d_]*|ENV|[A-Z][a-z]{2,}(?=\.))(?:\.[a-z_]\w*)*"
    r"[(\[](?:(?:[\"']|[a-z]{3,}=).*|\)(?:\..*)?|[a-z_.]*[)\]]?)"
    r"|(?:Option(?:al)?|Secret)[<\[]\w+[>\]]?"
)
# Chance can produce these, so they count only if they are made of words.
_WORDED = (
    r"#?[<{\[](?:[A-Za-z_ .:/|'-]++\d?+)++[>}\]]?|(?:/[\w.-]+){2,}/?(?:\?\w+=.*)?"
    r"|-[a-z][a-z-]*(?:=.*)?|--[a-z][a-z\d-]*(?:=.*)?"
)
_ADDRESS = (
    r"(?i)(?:[a-z][a-z\d+]{1,15}://|(?:arn|vault|ssm|op|file|env|secret|urn|sha256|kms):(?!\d+$)|projects/).*"
    r"|(?:~|\.\.?)/[\w./-]*|/(?:etc|run|var|home|users|opt|tmp|mnt|app)(?:/.*)?"
    r"|(?:[\w./-]*/[\w.-]+|[\w-]+)\.(?:pem|key|crt|pub|json|ya?ml|txt|env|p12|jks|md|sk|vk)|0x[\da-f]{40}"
)
_CAMEL_CASE = r"(?:[A-Z]{0,4}[a-z]{3,15}|[A-Z][a-z]{2}(?=[A-Z][a-z]{2}))(?:[A-Z][a-z]{2,12})*[A-Z]{0,4}"
# A word of any language, a name in camel case, words joined by signs, or a reference such as `ADR-12`.
_NAME = (
    rf"\W{{0,2}}(?:{_CAMEL_CASE}(?:[./]{_CAMEL_CASE})*|[A-Z]{{1,15}}"
    r"|(?:ADR|RFC|[A-Z]{2,8}-|#)\d{1,6}|GHSA(?:-\w{4}){3}"
    r"|(?!(?:[a-z]{4}-){3})[a-z]{1,12}(?:[-_./][a-z]{1,12})+|[A-Z]{1,12}(?:[_./][A-Z]{1,12})+)"
    r"(?:'s|'t)?\W{0,2}"
    r"|<?[a-z][a-z\d.+_-]*@[a-z\d-]+(?:\.[a-z]{2,12})+>?"
)
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"


@cache
def compiled(regex: str) -> re.Pattern[str]:
    """Return a compiled pattern. None is compiled on import, which every hook would pay for."""
    return re.compile(regex)


def is_literal(value: str) -> bool:
    """Return whether a value could be a password, even a weak one such as a word or a PIN."""
    if value.isdigit():
        return len(value) >= 4
    return not _is_plain(value) and not _stands_for_another(value)


def is_chosen(value: str) -> bool:
    """Return whether a value is generated, or mixes letters with digits or signs as `summer_24` does."""
    is_mixture = _has(r"(?=.*[A-Za-z])(?=.*(?:\d|\w[!@#$%^&]+\w))[!-~]{6,}", value)
    # `ADR-12` and `S3-backed` are terms, and `SUMMER-2024` is none.
    is_term = _has(rf"(?!.*-20\d\d$)(?:{_NAME})|[A-Z\d]{{2,6}}(?:-[a-z]{{3,12}})+", value)
    return is_generated(value) or (is_mixture and not is_term and is_literal(value))


def is_mixed(value: str) -> bool:
    """Return whether a value is chosen, and is not built as names such as `db-creds-v2` are."""
    name = r"\$?[a-z\d]+(?:[-_./:][a-z\d]+)+|[A-Z\d]+(?:_[A-Z\d]+)+"
    code = r"[a-z_]{2,}\..*|\w{2,}(?:[(\[<]|::)[A-Za-z_].*"
    return is_generated(value) if _has(f"{name}|{code}", value) else is_chosen(value)


def is_generated(value: str) -> bool:
    """Return whether a value looks drawn at random, and is no amount, version, algorithm or placeholder."""
    if value.isdigit():
        return len(value) >= 16
    return len(value) >= 8 and _is_noise(value) and is_literal(value)


def is_long_and_generated(value: str) -> bool:
    """Return whether a value is generated, and as long as the keys that services issue."""
    return len(value) >= 16 and is_generated(value)


def is_key(value: str) -> bool:
    """Return whether a value is one long generated word. A UUID is none, since rows have such keys."""
    return _has(r"[\w+/=:%-]{16,}", value) and not _has(_UUID, value) and is_generated(value)


def is_surely_a_key(value: str) -> bool:
    """Return whether a value is a key, and has no shape that is usual for a commit or an id."""
    if may_be_an_id(value):
        return _has(r"[\da-f]{32}", value)
    is_of_one_case = value.islower() or value.isupper()
    return (not is_of_one_case or _has(r"[a-z\d]{24,}|[A-Z\d]{24,}", value)) and is_key(value)


def is_surely_a_password(value: str) -> bool:
    """Return whether a value is a key, is generated in both cases, or is built as `Summer24!` is."""
    if _has(r"[A-Z][A-Za-z\d@$]{3,20}\d\d[!#$@]{1,3}", value):
        return is_literal(value)
    is_of_both_cases = not value.islower() and not value.isupper()
    return (len(value) >= 11 and is_of_both_cases and is_generated(value)) or is_surely_a_key(value)


def may_be_an_id(value: str) -> bool:
    """Return whether a value has a shape that hashes and ids share with some credentials."""
    return _has(_UUID, value) or _has(r"(?i)(?:0x)?[\da-f]+|[0-7][\dA-HJKMNP-TV-Z]{25}", value)


def _has(shape: str, value: str) -> bool:
    return bool(compiled(shape).fullmatch(value))


def _is_plain(value: str) -> bool:
    """Return whether a value is a flag, an amount, a version or an algorithm."""
    return len(value) <= 60 and any(_has(shape, value) for shape in (_KEYWORD, _AMOUNT, _VERSION, _ALGORITHM))


def _stands_for_another(value: str) -> bool:
    """Return whether a value is a placeholder, a variable, code, or the place where a secret is kept."""
    if MASK[:-1] in value or any(
        _has(shape, value) for shape in (_PLACEHOLDER, _VARIABLE, _LOOKUP, _ADDRESS)
    ):
        return True
    return _has(_WORDED, value) and not _is_noise(value)


def _is_noise(value: str) -> bool:
    """Return whether a value's characters follow each other as they would by chance, and not as in words."""
    # Chance would have put a digit or a capital among small letters and signs.
    if not _has(r"[a-z-]+|(?=[^A-Z\d]*+.)[!-~]+", value):
        return False
    if _has(_UUID, value) or compiled(r"[\da-fA-F]{16}").search(value):
        return True
    if _has(_NAME, value):
        return False
    if _has(r"[a-z\d]{20,}|[A-Z\d]{20,}", value) and len(compiled(r"\d+").findall(value)) > 1:
        return True
    pairs = list(filter(_SEPARATORS.isdisjoint, pairwise(value)))
    odd = len(pairs) - sum(map(_common_pairs().__contains__, pairs))
    if odd < max(3, 0.3 * len(pairs)):
        return False
    words = compiled(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])").findall(value)
    in_words = sum(len(word) for word in words if _is_word(word.lower()))
    # The longer the evidence, the more words may turn up in it by chance.
    most = 0.95 if odd >= max(16, 0.45 * len(pairs)) else 0.6
    return in_words < most * sum(map(str.isalpha, value))


@lru_cache(maxsize=512)
def _is_word(letters: str) -> bool:
    odd = sum(pair not in _common_pairs() for pair in pairwise(letters))
    return odd <= len(letters) // 8 and any(vowel in letters for vowel in "aeiouy")


@cache
def _common_pairs() -> frozenset[tuple[str, str]]:
    """Return the characters that often follow each other in a word or a number."""
    pairs = [each[0] + follower for each in _FOLLOWERS.split() for follower in each[2:]]
    cased = [*pairs, *map(str.upper, pairs), *map(str.title, pairs), *(f"{n:02}" for n in range(100))]
    return frozenset((pair[0], pair[1]) for pair in cased)
