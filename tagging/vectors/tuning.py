"""Tuning word vectors so that what shoppers say lies near the titles that fit it.

A word's vector is its own row plus the mean of its characters' rows. Each question must find its answer among all the
answers of its batch.
"""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, eye_array, hstack, vstack
from scipy.special import softmax

from knowledge.vectors.bags import bags, scale_rows, vocabulary_of
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, WordVectors, unit
from tagging.vectors.lessons import Curriculum, Lessons
from warehouse.progress import progress

LEAST_TEXTS = 3  # a rarer word is known by its characters alone
SHORTEST = 0.1  # a shorter vector is not scaled up to length 1


@dataclass(frozen=True)
class TuningConfig:
    steps: int
    sharpness: float = 10.0  # low, since many of a batch's other answers fit a question too
    learning_rate: float = 0.12
    curriculum: Curriculum = field(default_factory=Curriculum)


def tune(lessons: Lessons, vectors: WordVectors, config: TuningConfig) -> Encoder:
    words = lessons.vocabulary.to_pylist()
    counts = lessons.title_counts + lessons.copy_counts
    is_figure = np.array([word[0].isdigit() and word.isascii() for word in words])
    has_row = ((counts >= LEAST_TEXTS) | lessons.is_defined) & ~is_figure
    spellings = pa.array([[part for part in word if part >= "\u4e00"] for word in words], pa.list_(pa.string()))
    characters = vocabulary_of(spellings.filter(has_row))
    spelt = bags(spellings, characters)
    rows_of_word = csr_array(hstack([eye_array(len(words), dtype=np.float32, format="csr")[:, has_row], _means(spelt)]))

    start = np.zeros((len(words), vectors.matrix.shape[1]), np.float32)
    source = np.array([vectors.rows.get(word, -1) for word in words])
    start[source >= 0] = unit(vectors.matrix[source[source >= 0]])
    start_of_characters = _means(csr_array(scale_rows(spelt, np.log1p(counts) * (source >= 0)).T)) @ start
    table = np.concatenate([start[has_row], start_of_characters])

    _fit(table, rows_of_word, lessons, config)
    return Encoder(
        WordVectors(lessons.vocabulary.filter(has_row).to_pylist(), rows_of_word[has_row] @ table),
        WordVectors(characters.to_pylist(), table[has_row.sum() :]),
    )


def _fit(table: Matrix, rows_of_word: csr_array, lessons: Lessons, config: TuningConfig) -> None:
    """Row-wise Adagrad on the rows that each batch touches. It needs no torch, so it runs beside FAISS."""
    squares = np.full(len(table), 1e-8, np.float32)
    with progress("Tuning vectors", config.steps, "steps") as bar:
        for step in range(config.steps):
            texts, words = _compact(csr_array(vstack(lessons.batch(config.curriculum))))
            parts, rows = _compact(rows_of_word[words])
            gradient = parts.T @ (texts.T @ _gradient(texts @ (parts @ table[rows]), config.sharpness))
            squares[rows] += np.einsum("ij,ij->i", gradient, gradient) / table.shape[1]
            rate = config.learning_rate * (1 - 0.9 * step / config.steps)
            table[rows] -= (rate / np.sqrt(squares[rows]))[:, None] * gradient
            bar.update()


def _gradient(vectors: Matrix, sharpness: float) -> Matrix:
    """Of the cross-entropy over cosines. `vectors` holds the questions, then their answers in the same order."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled = vectors / np.maximum(lengths, SHORTEST)
    questions, answers = np.split(scaled, 2)
    errors = softmax((sharpness * questions) @ answers.T, axis=1)
    errors[np.diag_indices(len(errors))] -= 1
    pull = np.concatenate([errors @ answers, errors.T @ questions]) * (sharpness / len(errors))
    along = np.einsum("ij,ij->i", pull, scaled)[:, None] * (lengths > SHORTEST)
    return (pull - along * scaled) / np.maximum(lengths, SHORTEST)


def _compact(matrix: csr_array) -> tuple[csr_array, np.ndarray]:
    """Return `matrix` without its empty columns, and the columns that are left."""
    is_used = np.zeros(matrix.shape[1], bool)
    is_used[matrix.indices] = True
    columns = np.flatnonzero(is_used)
    renumbered = (np.cumsum(is_used, dtype=np.int32) - 1)[matrix.indices]
    return csr_array((matrix.data, renumbered, matrix.indptr), (matrix.shape[0], len(columns))), columns


def _means(matrix: csr_array) -> csr_array:
    return scale_rows(matrix, 1 / np.maximum(matrix.sum(axis=1), 1e-9))
