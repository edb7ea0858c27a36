"""From sketches to threads, and to which message holds which."""

from collections.abc import Mapping, Sequence

import numpy as np

from apps.analytics.core.threads.matching import (
    ANSWERED_WITHIN,
    among,
    find_links,
    keys_offered,
    keys_sought,
    mixed,
    spans,
)
from apps.analytics.core.threads.sketches import TABLES, Role

Tables = Mapping[str, np.ndarray]


def weave(new: Tables, count: int, before: Tables | None = None, changed: Sequence[int] = ()) -> dict[str, np.ndarray]:
    """`new` has the sketches of the documents that are new or `changed`. Only what they bear on is matched again."""
    tables = _with_earlier(new, count, before, changed) if before else {**new, "links": find_links(new, new["quotes"])}
    tables["links"] = tables["links"][np.argsort(tables["links"]["number"], kind="stable")]
    messages, links, quotes = tables["messages"], tables["links"], tables["quotes"]
    numbers = messages["number"]
    role, files = np.zeros(count, np.int8), np.zeros(count, np.int64)
    role[numbers] = messages["role"]
    np.add.at(files, tables["attachments"]["head"], tables["attachments"]["key"])
    copy_of = np.full(count, -1, np.int32)
    copy_of[numbers] = _least(numbers, mixed(messages["identity"], files[numbers]))

    ties = tables["ties"]
    cited = messages[["number", "id"]][among(messages["id"], ties["key"])]
    tied = np.concatenate([ties["number"], cited["number"]])
    replies, answered = _under_one_subject(messages)
    ends = np.concatenate([tied, numbers, links["number"], replies])
    groups = [_least(tied, np.concatenate([ties["key"], cited["id"]])), _least(numbers, messages["identity"])]
    thread = _components(count, ends, np.concatenate([*groups, links["origin"], answered]))
    thread[role == Role.NONE] = -1

    members = np.flatnonzero(thread >= 0).astype(np.int32)
    minute = np.zeros(count, np.int32)
    minute[numbers] = messages["minute"]
    members = members[np.argsort((thread[members].astype(np.int64) << 32) + minute[members], kind="stable")]
    return tables | {
        "thread": thread,
        "role": role,
        "quoting": np.bincount(quotes["number"][quotes["place"] > 0], minlength=count).astype(np.int32),
        "copy_of": copy_of,
        "keeps": links["whole"] & _has_attachments(links, tables["attachments"]),
        "members": members,  # By thread and date.
        "member_threads": thread[members],
        "linked": np.ascontiguousarray(links["number"]),
    }


def _with_earlier(new: Tables, count: int, before: Tables, changed: Sequence[int]) -> dict[str, np.ndarray]:
    fresh = np.zeros(count, bool)
    fresh[list(changed)] = fresh[new["messages"]["number"]] = True

    def kept(name: str) -> np.ndarray:
        return before[name].compress(~fresh[before[name]["number"]]) if changed else before[name]

    tables = {name: np.concatenate([kept(name), new[name]]) for name in TABLES}
    tables["pieces"] = np.concatenate([before["pieces"], new["pieces"]])
    gone = [before[name].compress(fresh[before[name]["number"]]) for name in ("messages", "sentences")]
    keys = np.concatenate([key for _, key in (*keys_offered(*gone), *keys_offered(new["messages"], new["sentences"]))])
    quotes, links = tables["quotes"], kept("links")
    quotes = quotes.compress(fresh[quotes["number"]] | among(keys_sought(quotes), keys[keys != 0]).any(1))
    again = among(mixed(links["number"], links["place"]), mixed(quotes["number"], quotes["place"]))
    return tables | {"links": np.concatenate([links.compress(~again), find_links(tables, quotes)])}


def _under_one_subject(messages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each reply and the message before it, if they have a telling subject that was begun once, a week and a person.

    This joins what trimmed quotations and missing messages leave apart.
    """
    rows = np.flatnonzero(messages["telling"])
    rows = rows[np.lexsort([messages[name][rows] for name in ("number", "reply", "minute", "subject")])]
    number, subject, minute, reply, sender, recipients = (
        messages[name][rows] for name in ("number", "subject", "minute", "reply", "sender", "recipients")
    )
    same = subject[1:] == subject[:-1]
    group = np.concatenate([[0], np.cumsum(~same)])[: len(rows)]
    begun_once = (np.bincount(group, ~reply) <= 1)[group[1:]]
    people = np.where(recipients == 0, -1, recipients | 1 << sender % 63)  # A post to a newsgroup is to everyone.
    joined = same & begun_once & reply[1:] & (np.diff(minute) <= ANSWERED_WITHIN) & (people[1:] & people[:-1] != 0)
    return number[1:][joined], number[:-1][joined]


def _least(numbers: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each, the least of the numbers that have its key."""
    distinct, group = np.unique(keys, return_inverse=True)
    least = np.full(len(distinct), np.iinfo(np.int32).max, np.int32)
    np.minimum.at(least, group, numbers)
    return least[group]


def _components(count: int, ends: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The least number that each is joined to. scipy would take longer to import than a small matter to thread."""
    root = np.arange(count, dtype=np.int32)
    while (apart := root[ends] != root[others]).any():
        ends, others = root[ends[apart]], root[others[apart]]
        np.minimum.at(root, np.maximum(ends, others), np.minimum(ends, others))
        while not np.array_equal(above := root[root], root):
            root = above
    return root


def _has_attachments(links: np.ndarray, attachments: np.ndarray) -> np.ndarray:
    """For each link, whether the quoting message has every attachment of the quoted one."""
    attachments = attachments[np.argsort(attachments["head"], kind="stable")]
    heads = np.ascontiguousarray(attachments["head"])
    first = heads.searchsorted(links["origin"])
    counts = (heads.searchsorted(links["origin"], "right") - first) * links["whole"]
    link = np.repeat(np.arange(len(links)), counts)
    needed = mixed(links["number"][link], attachments["key"][spans(first, counts)])
    return np.bincount(link, ~among(needed, mixed(heads, attachments["key"])), len(links)) == 0
