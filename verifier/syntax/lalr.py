"""Making the parser from the grammar. Building the wheel runs this file alone, so it imports only Lark."""

import hashlib
import sys

import lark

_STARTS = ["declaration", "play", "lone_column", "lone_cell", "lone_statements"]


def make_parser(grammar: str) -> lark.Lark:
    return lark.Lark(grammar, parser="lalr", lexer="basic", start=_STARTS, propagate_positions=True)


def saved_name(grammar: str) -> str:
    """A saved parser fits only the grammar, Lark and Python that made it."""
    key = hashlib.sha256(f"{grammar}{_STARTS}{lark.__version__}{sys.version_info[:2]}".encode()).hexdigest()
    return f"parser-{key[:16]}"
