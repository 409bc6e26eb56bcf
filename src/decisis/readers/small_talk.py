"""Recognises jokes and talk of meals and outings, which can be worded just like decisions."""

import re

_JOKE = re.compile(
    r"\b(?:lol|lmao|haha+|jk|kidding|joking)\b|😂|🤣|😜|😉|:(?:joy|wink|laughing):|(?<!\S)/s$", re.I
)
_LEISURE = re.compile(
    r"\b(?:lunch|dinner|breakfast|brunch|pizzas?|sushi|tacos?|burgers?|burritos?|ramen|thai|coffee|beers?|drinks"
    r"|snacks|donuts|cake|happy hour|birthday|karaoke|bowling|picnic|barbecue|the pub|eat)\b",
    re.I,
)


def is_joke(text: str) -> bool:
    """Return whether a text is marked as not meant."""
    return bool(_JOKE.search(text))


def is_small_talk(text: str) -> bool:
    """Return whether a text is a joke, or about a meal or an outing."""
    return is_joke(text) or bool(_LEISURE.search(text))
