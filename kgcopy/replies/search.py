"""The writer as a judge of replies: beam search that is held to a trie of the response set."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgcopy.replies.context import source_of
from kgcopy.replies.mining import opening
from kgcopy.writer.brief import Brief
from kgcopy.writer.decoding.beam import beam_search
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.stepper import Stepper
from kgcopy.writer.model.vocabulary import END, PAD
from kgcopy.writer.text_writer import TextWriter

WordIds = tuple[int, ...]


class TrieSearch:
    """Replies that open alike have one path, and share its probability by their counts."""

    def __init__(self, writer: TextWriter, gists: Sequence[str], counts: Sequence[int]) -> None:
        self.writer, self.counts = writer, np.array(counts, np.float32)
        self.replies: dict[WordIds, list[int]] = defaultdict(list)
        for row, gist in enumerate(gists):
            words = writer.segmenter.cut(opening(gist))
            self.replies[tuple(writer.writer.vocabulary.encode_extended(words, ()))].append(row)
        following = defaultdict[WordIds, set[int]](set)
        for path in self.replies:
            for depth, word in enumerate((*path, END)):
                following[path[:depth]].add(word)
        self.following: Mapping[WordIds, list[int]] = {path: sorted(words) for path, words in following.items()}
        self.depth = max(map(len, self.replies))

    def brief(self, lines: Sequence[str]) -> Brief:
        return self.writer.brief(source_of(lines))

    @torch.inference_mode()
    def chances(self, chats: Sequence[Sequence[str]], beam: int) -> NDArray[np.float32]:
        """Return (chats, replies): the probability of each reply that the search finds, and 0 for the others."""
        # The search ends its last step's beams as they stand, so it gets one more step than any path needs.
        stepper = self.writer.writer.stepper([self.brief(lines) for lines in chats], beam, self.depth + 2)
        words, scores = beam_search(stepper, Decoding(beam, length_penalty=0), [self._stay_in_trie])
        chances = np.zeros((len(chats), len(self.counts)), np.float32)
        for row, paths, probabilities in zip(chances, words.tolist(), scores.exp().tolist(), strict=True):
            for path, probability in zip(paths, probabilities, strict=True):
                if probability:
                    self._share(row, tuple(word for word in path if word != PAD), probability)
        return chances

    def _share(self, chances: NDArray[np.float32], path: WordIds, probability: float) -> None:
        counts = self.counts[self.replies[path]]
        chances[self.replies[path]] = probability * counts / counts.sum()

    def _stay_in_trie(self, stepper: Stepper, probabilities: Tensor) -> None:
        allowed = np.zeros(probabilities.shape, bool)
        for chat, beams in enumerate(stepper.words.tolist()):
            for beam, path in enumerate(beams):
                allowed[chat, beam, self.following.get(tuple(path), [])] = True
        probabilities *= torch.from_numpy(allowed).to(probabilities.device)
