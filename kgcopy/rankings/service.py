"""The verbs for ranking lists."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from kgcopy.market.service import Highlights, Shelves
from kgcopy.rankings.request import BEST_SELLERS, LIST_LENGTH, LONGEST_LIST, SHORTEST_LIST, RankingsRequest
from kgcopy.runtime.options import Texts, as_texts, takes
from warehouse.errors import InputError

if TYPE_CHECKING:
    from kgcopy.rankings import lists as ranked


class Rankings:
    """A snapshot's lists are made when first asked for, and then kept. Decisions apply at every call."""

    def __init__(self, shelves: Shelves, highlights: Highlights) -> None:
        self._shelves, self._highlights = shelves, highlights
        self._last_board: ranked.Board | None = None

    @takes(RankingsRequest)
    def rankings(self, request: RankingsRequest) -> ranked.Rankings:
        """Return the first `lists` lists (all, for None) whose titles have all the `words`, each with `top` products.

        If no title has them all, the nearest that has only some is returned. There is no list that fewer than `least`
        products fit. `out` names a .xlsx, .csv, .json or .html file to write.
        """
        from kgcopy.market.publication import Highlight, publisher
        from kgcopy.rankings.files import rankings_publication

        write = None if request.out is None else publisher(Path(request.out).expanduser(), request)
        board = self._board(request.least)
        found = board.fill(board.with_words(list(request.words)), request.top, request.lists)
        found.left_out.extend(board.best_left_out)
        if request.with_copy:
            found.highlights.update({id_: Highlight(*it) for id_, it in self._highlights(found.products()).items()})
        if write:
            write(rankings_publication(found))
        return found

    def ranking(self, title: str, top: int = LIST_LENGTH) -> ranked.Rankings:
        """Return just the list that goes, or went, by this title; or none."""
        _check_length("--top", top, 1)
        board = self._board(SHORTEST_LIST)
        return board.fill(board.with_title(title), top)

    def ranking_titles(self, words: Texts = ()) -> list[ranked.Heading]:
        """Return what each list is about, or each that `rankings` would find for the `words`."""
        return self._board(SHORTEST_LIST).headings(as_texts(words))

    def made_titles(self) -> list[str]:
        """Return the titles of the lists that have been made, without making any."""
        from kgcopy.rankings.stored import made_places

        return made_places(self._shelves.workspace.current)["list"].unique().to_pylist()

    def left_out(self, among: int = BEST_SELLERS, *, least: int = SHORTEST_LIST) -> list[ranked.LeftOut]:
        """Return those of the `among` best sellers that are on no list, each with the reason."""
        if among < 1:
            raise InputError(f"Cannot look among {among} best sellers. Give --left-out 1 or more.")
        _check_length("--least", least, 2)
        return self._board(least).left_out(among)

    def _board(self, least: int) -> ranked.Board:
        from kgcopy.rankings.lists import Board
        from kgcopy.rankings.stored import made_lists

        view, board = self._shelves.view().lists, self._last_board
        folder = made_lists(view.current, least)
        if board is None or board.view is not view or board.folder != folder:
            self._last_board = board = Board(view, folder, least)
        return board


def _check_length(option: str, products: int, fewest: int) -> None:
    if not fewest <= products <= LONGEST_LIST:
        raise InputError(f"{option} is {products}. Give {fewest} to {LONGEST_LIST}.")
