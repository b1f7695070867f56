"""The verbs for ranking lists."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from kgcopy.market.service import Market
from kgcopy.rankings.lengths import BEST_SELLERS, LIST_LENGTH, LONGEST_LIST, SHORTEST_LIST
from kgcopy.runtime.home import Texts, as_texts
from warehouse.errors import InputError

if TYPE_CHECKING:
    from kgcopy.rankings import lists as ranked

LISTS_SHOWN = 50


class Rankings(Market):
    """A snapshot's lists are made when first asked for, and then kept. Decisions apply at every call."""

    _last_board: ranked.Board | None = None

    def rankings(
        self,
        words: Texts = (),
        top: int = LIST_LENGTH,
        *,
        lists: int | None = LISTS_SHOWN,
        least: int = SHORTEST_LIST,
        with_copy: bool = False,
        out: str | os.PathLike[str] | None = None,
    ) -> ranked.Rankings:
        """Return the first `lists` lists (all, for None) whose titles have all the `words`, each with `top` products.

        If no title has them all, the nearest that has only some is returned. There is no list that fewer than `least`
        products fit. `out` names a .xlsx, .csv, .json or .html file to write.
        """
        from kgcopy.market.publication import publisher
        from kgcopy.rankings.files import rankings_publication

        if lists is not None and lists < 1:
            raise InputError(f"Cannot show {lists} lists. Give --lists 1 or more.")
        _check_length("--top", top, 1)
        _check_length("--least", least, 2)
        write = None if out is None else publisher(Path(out).expanduser())
        board = self._board(least)
        found = board.fill(board.with_words(as_texts(words)), top, lists)
        found.left_out.extend(board.best_left_out)
        if with_copy:
            found.highlights.update(self._highlights(found.products()))
        if write:
            write(rankings_publication(found))
        return found

    def ranking(self, title: str, top: int = LIST_LENGTH) -> ranked.Rankings:
        """Return just the list that goes, or went, by this title; or none."""
        _check_length("--top", top, 1)
        board = self._board(SHORTEST_LIST)
        return board.fill(board.with_title(title), top)

    def ranking_titles(self) -> list[ranked.Heading]:
        """Return what each list is about, without filling any."""
        return self._board(SHORTEST_LIST).headings()

    def left_out(self, among: int = BEST_SELLERS, *, least: int = SHORTEST_LIST) -> list[ranked.LeftOut]:
        """Return those of the `among` best sellers that are on no list, each with the reason."""
        if among < 1:
            raise InputError(f"Cannot look among {among} best sellers. Give --left-out 1 or more.")
        _check_length("--least", least, 2)
        return self._board(least).left_out(among)

    def _board(self, least: int) -> ranked.Board:
        from kgcopy.rankings.lists import Board
        from kgcopy.rankings.stored import made_lists

        view, board = self._view(), self._last_board
        folder = made_lists(view.current, least)
        if board is None or board.view is not view or board.folder != folder:
            self._last_board = board = Board(view, folder, least)
        return board


def _check_length(option: str, products: int, fewest: int) -> None:
    if not fewest <= products <= LONGEST_LIST:
        raise InputError(f"{option} is {products}. Give {fewest} to {LONGEST_LIST}.")
