"""Random draws that anyone can repeat from the seed and the frame, with SHA-256 alone."""

import hashlib
import secrets

from pyroaring import AbstractBitMap, BitMap


def new_seed() -> str:
    return secrets.token_hex(16)


def sealed(seed: str) -> str:
    """What the audit log holds while the seed is secret."""
    return hashlib.sha256(seed.encode()).hexdigest()


def chance(seed: str, label: int | str) -> int:
    """SHA-256 of "seed:label", as a number of 256 bits. Its remainders are as good as uniform."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{label}".encode()).digest())


def falls_within(luck: int, probability: float) -> bool:
    """Whether a `chance` is in that lowest share of all that it could be."""
    return luck < probability * 2**256


def happens(seed: str, label: int | str, probability: float) -> bool:
    return falls_within(chance(seed, label), probability)


def draw(seed: str, turn: int, frame: AbstractBitMap) -> int:
    """Draw `turn`, counted from 1: the remainder by the frame's size is a place among its ascending numbers."""
    return frame[chance(seed, turn) % len(frame)]


def draw_sample(seed: str, size: int, frame: AbstractBitMap) -> list[int]:
    """Without replacement, in the order drawn. It is the whole frame if that has no more than `size`."""
    left, drawn = BitMap(frame), []
    for turn in range(1, min(size, len(frame)) + 1):
        drawn.append(draw(seed, turn, left))
        left.remove(drawn[-1])
    return drawn
