"""Skip-gram vectors, the starting point for the writer's embeddings and for tuning."""

from collections.abc import Sequence

from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from tqdm import tqdm

from knowledge.vectors.word_vectors import WordVectors
from warehouse.errors import InputError
from warehouse.progress import progress

WIDTH = 128
WORDS_TO_READ = 8_000_000  # a small corpus is read more often
SMALL_CORPUS = 200_000  # words; below this even a word seen twice is worth a vector


class _EpochBar(CallbackAny2Vec):
    def __init__(self, bar: tqdm) -> None:
        self.bar = bar

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.bar.update()


def train_word2vec(sentences: Sequence[Sequence[str]], seed: int = 0) -> WordVectors:
    """Return centred vectors, most frequent word first."""
    length = sum(map(len, sentences))
    model = Word2Vec(
        vector_size=WIDTH,
        sg=1,
        window=5,
        sample=1e-4 if length > SMALL_CORPUS else 1e-3,
        min_count=3 if length > SMALL_CORPUS else 2,
        workers=1,  # several workers race, and no two runs agree
        seed=seed,
    )
    model.build_vocab(sentences)
    if not len(model.wv):
        raise InputError("No word occurs twice in the pairs and the catalog. Give more of them.")
    epochs = min(max(WORDS_TO_READ // length, 2), 10)
    with progress("Word vectors", epochs, "epochs") as bar:
        model.train(sentences, total_examples=len(sentences), epochs=epochs, callbacks=[_EpochBar(bar)])
    return WordVectors(list(model.wv.index_to_key), model.wv.vectors - model.wv.vectors.mean(axis=0))
