"""Finding the message that each quotation is of, and whether it is there in full."""

from collections.abc import Iterator, Mapping

import numpy as np

from apps.analytics.core.threads.sketches import KEYED, LONG, NO_SUBJECT, UNDATED, Piece

DAY = 24 * 60
ZONES = (-12 * 60, 14 * 60)  # A heading is in its writer's time zone, which it does not name.
BEFORE, AFTER = 6, 2  # How many messages with one key are tried, on each side of the quoting message's date.
ANSWERED_WITHIN = 7 * DAY
QUOTES_A_BLOCK = 20_000
WRONG, UNSAID, NEAR, RIGHT = -1, 0, 1, 2

# `same`: the origin's own words are quoted unchanged. `whole`: so is all that it quotes.
LINK = np.dtype([("number", "i4"), ("place", "i4"), ("origin", "i4"), ("same", "?"), ("whole", "?")])


def mixed(first: np.ndarray, second: np.ndarray | int) -> np.ndarray:
    return first.astype(np.int64) * np.int64(-7046029254386353131) + second


def among(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As `np.isin`, without sorting `values`, of which there may be many more."""
    if not len(others):
        return np.zeros(values.shape, bool)
    seen = np.zeros(1 << 24 if values.size > 1 << 16 else 1 << 12, bool)
    seen[others & (len(seen) - 1)] = True
    found, others = seen[values & (len(seen) - 1)], np.sort(others)
    found[found] = others.take(others.searchsorted(values[found]), mode="clip") == values[found]
    return found


def keys_offered(messages: np.ndarray, sentences: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Numbers and keys: the ways in which a quotation may find these messages."""
    stamp = messages["minute"] % 30
    keys = (_body_key(messages), mixed(messages["body"], stamp), mixed(messages["subject"], stamp), messages["id"])
    for key in (*keys, mixed(messages["subject"], messages["sender"])):
        yield messages["number"], key
    yield sentences["number"], sentences["key"]


def keys_sought(quotes: np.ndarray) -> np.ndarray:
    """A row for each, with its sentences last. 0 is no key."""
    stamp, timed, bare = quotes["clock"] % 30, quotes["clock"] >= 0, quotes["place"] == 0
    keys = [
        np.where(bare, mixed(quotes["subject"], quotes["body"]), _body_key(quotes) * (quotes["size"] > 0)),
        mixed(quotes["body"], stamp) * timed,
        mixed(quotes["subject"], stamp) * (timed & (quotes["subject"] != NO_SUBJECT)),
        quotes["id"],
    ]
    return np.column_stack([*keys, quotes["sentences"]])


def _body_key(rows: np.ndarray) -> np.ndarray:
    return np.where(rows["size"] < LONG, mixed(rows["body"], rows["subject"]), rows["body"])


def find_links(tables: Mapping[str, np.ndarray], quotes: np.ndarray) -> np.ndarray:
    messages, sought = tables["messages"], keys_sought(quotes)
    wanted = np.unique(sought[sought != 0])
    if not len(wanted):
        return np.zeros(0, LINK)
    rows = np.zeros(messages["number"].max() + 1, np.int32)
    rows[messages["number"]] = np.arange(len(messages))
    index, holders = _index(tables, rows, wanted)
    links = []
    for start in range(0, len(quotes), QUOTES_A_BLOCK):
        block, keys = quotes[start : start + QUOTES_A_BLOCK], sought[start : start + QUOTES_A_BLOCK]
        which, column = np.nonzero(keys)
        rank, minute = wanted.searchsorted(keys[which, column]) << 32, messages["minute"][rows[block["number"][which]]]
        # A plain 2**31 would take the minutes' type, and wrap round.
        middle = index.searchsorted(rank + np.where(minute == UNDATED, np.int64(2**31), minute) + 1, "right")
        low = np.maximum(index.searchsorted(rank), middle - BEFORE)
        counts = np.minimum(index.searchsorted(rank + (1 << 32)), middle + AFTER) - low
        found = holders[spans(low, counts)]
        pairs, inverse = np.unique(np.repeat(which, counts) << 32 | found, return_inverse=True)
        shared = np.bincount(inverse, np.repeat(column >= 4, counts), len(pairs))
        each = block.take(pairs >> 32)
        origins, quoters = messages.take(pairs & 0xFFFFFFFF), messages.take(rows[each["number"]])
        links.append(_best(tables["pieces"], pairs >> 32, each, quoters, origins, shared))
    return np.concatenate(links)


def spans(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges from each start, one after another."""
    return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())


def _index(tables: Mapping[str, np.ndarray], rows: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the messages that have a wanted key, in the order of that key's rank and then of their dates."""
    parts = []
    for numbers, keys in keys_offered(tables["messages"], tables["sentences"]):
        useful = among(keys, wanted)
        parts.append(np.empty(useful.sum(), KEYED))
        parts[-1]["number"], parts[-1]["key"] = numbers[useful], keys[useful]
    offered = np.concatenate(parts)
    holders = rows[offered["number"]]
    index = (wanted.searchsorted(offered["key"]) << 32) + tables["messages"]["minute"][holders] + 1
    order = np.lexsort((offered["number"], index))
    return index[order], holders[order]


def _best(
    pieces: np.ndarray,
    which: np.ndarray,
    quotes: np.ndarray,
    quoters: np.ndarray,
    origins: np.ndarray,
    shared: np.ndarray,
) -> np.ndarray:
    """The arrays have a row for each candidate. `which` tells the quotations apart."""
    who, when = _who(quotes, origins), _when(quotes, origins)
    same, long = quotes["body"] == origins["body"], quotes["size"] >= LONG
    subject = quotes["subject"] == origins["subject"]
    titled = subject & (quotes["subject"] != NO_SUBJECT)
    named = (quotes["id"] == origins["id"]) & (quotes["id"] != 0)
    dated = (quoters["minute"] != UNDATED) & (origins["minute"] != UNDATED)
    later = quoters["minute"].astype(np.int64) - origins["minute"]
    unrefuted = (who != WRONG) & ((when == RIGHT) | (when == UNSAID))
    accepted = (
        named
        | (same & long & (who == RIGHT) & (when != WRONG) & (subject | (when != UNSAID)))
        | (same & long & subject & (unrefuted | (when == RIGHT)))
        | (same & (who == RIGHT) & (when == RIGHT) & (subject | (quotes["size"] > 0)))
        | (same & titled & unrefuted & ((who == RIGHT) | (when == RIGHT) | (quotes["size"] >= 20)))
        | (titled & (shared > 0) & unrefuted)
        | (titled & (who == RIGHT) & (when == RIGHT))
    ) & (named | ~dated | (later >= ZONES[0]))
    was_told = origins["recipients"] >> quoters["sender"] % 63 & 1 == 1
    answers = subject & (quotes["body"] == origins["sender"]) & was_told & dated & (later > 0)
    accepted = np.where(quotes["place"] == 0, answers & (later <= ANSWERED_WITHIN), accepted)
    accepted &= quoters["identity"] != origins["identity"]
    score = 64 * named + 16 * same + 4 * (who + when + shared) + 2 * subject + (later >= 0)

    order = np.flatnonzero(accepted)
    order = order[np.lexsort((np.abs(later[order]), -score[order], which[order]))]
    best = order[which[order].searchsorted(which[order])]
    # One quotation of "Yes." accounts for one such message and its copies, not for another an hour later.
    equal = (origins["minute"][order] == origins["minute"][best]) & (origins["body"][order] == origins["body"][best])
    order = order[(score[order] == score[best]) & (equal | (same & long & (when == RIGHT))[order])]

    links = np.zeros(len(order), LINK)
    links["number"], links["place"] = quotes["number"][order], quotes["place"][order]
    links["origin"] = origins["number"][order]
    attributed = (who == RIGHT) | ((who == UNSAID) & (long | named))
    links["same"] = (same & attributed & (when != WRONG) & (quotes["place"] > 0))[order]
    # A subject can be the whole message, so it must be there too.
    titles = subject | (origins["subject"] == quoters["subject"]) | (origins["subject"] == NO_SUBJECT)
    tried = order[links["same"]]
    bounds = (origins["start"], origins["stop"], quotes["start"], quoters["stop"])
    held = [
        _holds(pieces[start:stop].tolist(), pieces[first:last].tolist())
        for start, stop, first, last in zip(*(bound[tried].tolist() for bound in bounds), strict=True)
    ]
    links["whole"][links["same"]] = np.array(held, bool) & titles[tried]
    return links


def _holds(message: list[int], quotation: list[int]) -> bool:
    """The quotation opens with every piece of the message, in order, with nothing between them but trailers."""
    rest = iter(quotation)
    return all(
        next((each for each in rest if each == piece or each & 3 != Piece.TRAILER), None) == piece for piece in message
    )


def _who(quotes: np.ndarray, origins: np.ndarray) -> np.ndarray:
    ours, theirs = quotes["names"], origins["names"]
    common = ((ours[:, :, None] == theirs[:, None, :]).any(2) & (ours != 0)).sum(1)
    fewer = np.minimum((ours != 0).sum(1), (theirs != 0).sum(1))
    return np.select([fewer == 0, common >= np.minimum(fewer, 2)], [UNSAID, RIGHT], WRONG)


def _when(quotes: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """NEAR is the right day at another time, as when a heading shows when the message arrived."""
    minute = origins["minute"].astype(np.int64)
    near, right = np.zeros(len(quotes), bool), np.zeros(len(quotes), bool)
    for shift in (-1, 0, 1):
        date = (minute // DAY + shift).astype("datetime64[D]")
        day = (date - date.astype("datetime64[M]")).astype(int) + 1
        zone = shift * DAY + quotes["clock"] - minute % DAY
        fits = (quotes["day"] == day[:, None]).any(1)
        near |= fits
        right |= fits & (zone >= ZONES[0]) & (zone <= ZONES[1]) & ((zone + 1) % 30 <= 2)
    unsaid = (minute == UNDATED) | (quotes["day"][:, 0] < 0) | (near & (quotes["clock"] < 0))
    return np.select([unsaid, right, near], [UNSAID, RIGHT, NEAR], WRONG)
