"""Pictures and worked examples. Each shows one game, and stands as it is in the text for each number of players."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from verifier.book import document as d
from verifier.book.player_counts import PlayerCounts


class Illustrations:
    def __init__(self) -> None:
        self._blocks: dict[Hashable, list[d.Block]] = {}
        self._players: dict[d.Block, int] = {}

    def get(self, key: Hashable, make: Callable[[], Iterable[tuple[d.Block, int]]]) -> list[d.Block]:
        """`make` gives each block with the number of players that it shows. Only the first for a key is called."""
        if key not in self._blocks:
            made = list(make())
            self._blocks[key] = [block for block, _ in made]
            self._players.update(made)
        return self._blocks[key]

    def keep_only(self, kind: type) -> None:
        """Those whose keys are of this kind."""
        self._blocks = {key: blocks for key, blocks in self._blocks.items() if isinstance(key, kind)}
        self._players = {block: self._players[block] for blocks in self._blocks.values() for block in blocks}

    def with_players(self, block: d.Block, counts: PlayerCounts) -> d.Block:
        if self._players.get(block):
            who = counts.players([self._players[block]])
            if isinstance(block, d.Figure):
                return replace(block, caption=f"{block.caption} {counts.say('Shown for {players}.', players=who)}")
            if isinstance(block, d.Box):
                return replace(block, title=f"{block.title} ({who})")
        return block
