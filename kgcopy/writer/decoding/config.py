"""The settings of beam search. Importing them does not load torch."""

from dataclasses import dataclass

from warehouse.errors import InputError


@dataclass(frozen=True)
class Decoding:
    beam: int = 4
    max_words: int = 100
    # A finished copy's log-probability is divided by its length to this power. At 1, a tiny writer may stop at a word.
    length_penalty: float = 1.3
    coverage_penalty: float = 0.5  # taken off for each title word left unwritten
    repeat_penalty: float = 0.5  # taken off a word for each time that it has been written
    no_repeat: int = 3  # no run of this many words occurs twice; 0 allows any repeat
    steered: bool = True  # whether usual lengths, expected words and leanings have a say
    exact: bool = False  # whether to forgo the shortlist and 8-bit weights

    def __post_init__(self) -> None:
        if self.beam < 1 or self.max_words < 1:
            raise InputError(f"Cannot write {self.max_words} words with a beam of {self.beam}. Both must be 1 or more.")
