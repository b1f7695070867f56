"""The stages that need torch. They run in workers, and import it only there."""

from pathlib import Path

import pyarrow as pa

from kgcopy.pipeline.inputs import load_entities
from kgcopy.pipeline.text_stages import learning_titles
from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import open_segmenter
from knowledge.vectors.word_vectors import WordVectors
from recall.index.arrays import save_arrays
from tagging.vectors.lessons import Lessons
from tagging.vectors.literalness import word_literalness
from warehouse.store.stages import load_table


def encoder(
    folder: Path, corpus: Path, titles: Path, lexicon: Path, knowledge: Path, word_vectors: Path, steps: int, seed: int
) -> None:
    from tagging.vectors.tuning import TuningConfig, tune

    linked = LinkedTitles.join([LinkedTitles.load(corpus), learning_titles(titles, seed)])
    copies, entities = load_table(corpus, "pairs", ["copy_words"])["copy_words"], load_entities(knowledge)
    lessons = Lessons(linked, copies.combine_chunks(), entities, open_segmenter(lexicon), seed)
    tuned = tune(lessons, WordVectors.load(word_vectors / "words"), TuningConfig(steps))
    tuned.save(folder)
    save_arrays(folder, literalness=word_literalness(pa.array(tuned.words.words), linked.words, copies, entities))
