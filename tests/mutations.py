"""Seeded slips of the hand, for readers that must never crash."""

import random

PIECES = [
    *(bytes([byte]) for byte in b"\n\r\t\0 :#-[]{},&*!|>'\"%@`\\?\xff\xc3"),
    *(
        b": ",
        b" #",
        b"\n  ",
        b"\n---\n",
        b"<<: ",
        b"&a ",
        b"*a",
        b"!!int ",
        b"!!map ",
        b"1e999",
        b"0x",
        b"[x](",
        b"\\u",
    ),
    *(char.encode() for char in "\ufeff\u2028\x85\xa0é😀"),
]


def mutations(sample, count=1500):
    rng = random.Random(0)
    for _ in range(count):
        data = bytearray(sample.encode())
        for _ in range(rng.randint(1, 5)):
            at = rng.randrange(len(data))
            data[at : at + rng.choice([0, 0, 1, 8])] = rng.choice(PIECES)
        yield bytes(data)
