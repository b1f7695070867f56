"""The stages that read text: cleaning, new words, segmenting and linking, and word vectors."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.pipeline.title_stage import learn_usual_types
from knowledge.linking.context import knowledge_words
from knowledge.linking.entity_file import load_entities
from knowledge.linking.lexicon import names_to_keep_whole
from knowledge.linking.linker import Linker
from knowledge.linking.titles import LinkedTitles, count_titles
from knowledge.text.segmenter import Segmenter, open_segmenter, save_segmenter_words
from knowledge.vectors.bags import vocabulary_of
from knowledge.vectors.word_vectors import WordVectors
from recall.index.arrays import save_arrays
from warehouse.errors import InputError
from warehouse.garbage import collector_paused
from warehouse.progress import progress
from warehouse.reading.sifting import with_columns
from warehouse.store.stages import load_table, sample_rows, save_tables
from warehouse.tall import take_rows

TITLES_TO_LEARN_FROM = 200_000
STEPS_BY_TITLES = (5_000, 100_000), (600, 1_200)  # the least is what the glossary alone takes
TITLES_AT_ONCE = 50_000


def clean(folder: Path, pairs: Path) -> None:
    from tagging.cleaning import clean_pairs

    given = load_table(pairs, "pairs")
    cleaned = clean_pairs(take_rows(given, pc.sort_indices(given["batch"])))
    if len(given) and not len(cleaned.rows):
        reasons = ", ".join(pc.unique(cleaned.rejects["reason"]).to_pylist())
        raise InputError(f"No pair is left once the copy is cleaned ({reasons}). Give pairs with descriptive copy.")
    save_tables(folder, pairs=cleaned.rows, rejects=cleaned.rejects)


def lexicon(folder: Path, cleaned: Path, catalog: Path, knowledge: Path, seed: int) -> None:
    from tagging.mining.new_words import discover_words, segmentation_words

    pairs, titles = load_table(cleaned, "pairs", ["title", "copy"]), _sampled_titles(catalog, seed)
    texts = [*pairs["copy"].to_pylist(), *dict.fromkeys([*pairs["title"].to_pylist(), *titles.to_pylist()])]
    new_words = discover_words(texts)
    words = {*segmentation_words(new_words), *names_to_keep_whole(load_entities(knowledge), texts)}
    save_tables(folder, new_words=new_words)
    save_segmenter_words(folder, words)
    learn_usual_types(folder, catalog, knowledge, seed)


@collector_paused()
def corpus(folder: Path, cleaned: Path, lexicon: Path, knowledge: Path) -> None:
    pairs, segmenter, entities = load_table(cleaned, "pairs"), open_segmenter(lexicon), load_entities(knowledge)
    titles = _read_titles(pairs["title"], entities, segmenter)
    columns = {
        "title_words": titles.words,
        "copy_words": segmenter.cut_all(pairs["copy"].to_pylist()),
        "knowledge_words": _with_own_facts(
            pairs, knowledge_words(titles.words, titles.links, entities, segmenter), segmenter
        ),
        "product_type": titles.types,
    }
    titles.save(folder)
    save_tables(folder, pairs=with_columns(pairs, **columns))


def _with_own_facts(pairs: pa.Table, linked: pa.ListArray, segmenter: Segmenter) -> pa.Array:
    """TaoDescribe's pairs bring the knowledge that was retrieved for them."""
    facts = pairs["facts"].combine_chunks()
    return pc.if_else(facts.is_valid(), segmenter.cut_all(facts.fill_null("").to_pylist()), linked)


def _read_titles(texts: pa.ChunkedArray, entities: pa.Table, segmenter: Segmenter) -> LinkedTitles:
    linker, parts = Linker(entities, segmenter), []
    with progress("Linking", len(texts), "titles") as bar:
        for first in range(0, len(texts) or 1, TITLES_AT_ONCE):
            parts.append(LinkedTitles.read(texts.slice(first, TITLES_AT_ONCE).to_pylist(), segmenter, linker))
            bar.update(len(parts[-1]))
    return LinkedTitles.join(parts)


def _sampled_titles(catalog: Path, seed: int) -> pa.ChunkedArray:
    titles = load_table(catalog, "products", ["title"])["title"]
    return titles.take(sample_rows(len(titles), TITLES_TO_LEARN_FROM, seed))


def learning_rows(titles: Path, seed: int) -> np.ndarray:
    return sample_rows(count_titles(titles), TITLES_TO_LEARN_FROM, seed)


@collector_paused()
def word_vectors(folder: Path, cleaned: Path, catalog: Path, lexicon: Path, seed: int) -> None:
    """Each pair's title and copy are shuffled together, which puts their words in each other's windows.

    It cuts its texts itself, so that its one thread need not wait for the linking.
    """
    from knowledge.vectors.word2vec import train_word2vec

    random, segmenter = np.random.default_rng(seed), open_segmenter(lexicon)
    columns = [*load_table(cleaned, "pairs", ["title", "copy"]).columns, _sampled_titles(catalog, seed)]
    texts = [segmenter.cut_all(column.to_pylist()) for column in columns]
    words = {word: word for word in vocabulary_of(*texts).to_pylist()}  # one object a word, however often it occurs
    pair_titles, copies, sentences = (
        [[words[word] for word in row if word in words] for row in text.to_pylist()] for text in texts
    )
    for title, copy in zip(pair_titles, copies, strict=True):
        sentences.append(title + copy)
        random.shuffle(sentences[-1])
    random.shuffle(sentences)
    train_word2vec(sentences, seed).save(folder / "words")


def encoder(
    folder: Path,
    corpus: Path,
    titles: Path,
    lexicon: Path,
    knowledge: Path,
    word_vectors: Path,
    steps: int | None,
    seed: int,
) -> None:
    from tagging.vectors.lessons import Lessons
    from tagging.vectors.literalness import word_literalness
    from tagging.vectors.tuning import TuningConfig, tune

    linked = LinkedTitles.join([LinkedTitles.load(corpus), LinkedTitles.load(titles, learning_rows(titles, seed))])
    copies, entities = load_table(corpus, "pairs", ["copy_words"])["copy_words"], load_entities(knowledge)
    lessons = Lessons(linked, copies.combine_chunks(), entities, open_segmenter(lexicon), seed)
    tuned = tune(lessons, WordVectors.load(word_vectors / "words"), TuningConfig(tuning_steps(steps, len(linked))))
    tuned.save(folder)
    save_arrays(folder, literalness=word_literalness(pa.array(tuned.words.words), linked.words, copies, entities))


def tuning_steps(asked: int | None, titles: int) -> int:
    return int(np.interp(titles, *STEPS_BY_TITLES)) if asked is None else asked
