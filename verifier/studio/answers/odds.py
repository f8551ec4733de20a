"""The odds, as the page with charts that `ruleproof odds` writes."""

from __future__ import annotations

import time
from dataclasses import replace

from verifier.api.odds import odds_of
from verifier.odds.effort import Effort
from verifier.odds.results import NoOdds
from verifier.odds.sweeps import requests
from verifier.report import odds, odds_page
from verifier.studio.answers.desk import Desk, pool_for_long_work, request_of
from verifier.studio.messages.analyses import OddsPage, WorkOutOdds

_POSITIONS = 200_000
"""A larger game is simulated, which gives charts within seconds."""
_SECONDS_BETWEEN_NEWS = 0.3


def work_out(call: WorkOutOdds, desk: Desk) -> OddsPage:
    rules, base = desk.edition(call.setup.game).rules, request_of(call.setup)
    games = [
        (point, rules.load_one(asked)) for point, asked in requests(rules, base, [call.sweep] if call.sweep else [])
    ]
    most = _POSITIONS if call.play in ("random", "") else None
    effort = Effort(call.play, max_positions=most, lengths=True, pool=pool_for_long_work())
    runs: list[odds.Run] = []
    page, last_news = OddsPage("", "", ""), 0.0
    for point, loaded in games:
        at = "".join(f"{name} {value}: " for name, value in point.items())

        def progress(message: str, at: str = at, page: OddsPage = page) -> None:
            nonlocal last_news
            if time.monotonic() > last_news + _SECONDS_BETWEEN_NEWS:
                last_news = time.monotonic()
                desk.tell(replace(page, progress=at + message))

        desk.tell(replace(page, progress=f"{at}getting ready"))
        try:
            runs.append(odds.Run(point, odds_of(loaded, effort, progress)))
        except NoOdds as refusal:
            runs.append(odds.Run(point, refusal.result))
        played = [each.variants[0].game for _, each in games[: len(runs)]]
        page = OddsPage(desk.folder.shortened(odds_page.page(runs, played)), odds.table(runs), "")
    return page
