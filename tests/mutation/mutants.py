"""Every way to change one guard, bound or statement in the text of a game, as its rulings leave it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from verifier.errors import Span
from verifier.loading.rules import Rules
from verifier.model.readings import Choices
from verifier.syntax import text
from verifier.syntax import tree as t

COMPARISONS = {"==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "in": "not in", "not in": "in"}
ARITHMETIC = {"+": "-", "-": "+", "*": "+", "%": "/"}
ASSIGNMENTS = {"+=": ("-=", "="), "-=": ("+=",)}
PAIRS = {"all": "any", "min": "max", "left_of": "right_of", "true": "false"}
OPPOSITES = PAIRS | {second: first for first, second in PAIRS.items()}


@dataclass(frozen=True)
class Mutant:
    """`name` stays the same when lines are added elsewhere."""

    name: str
    kind: str
    span: Span
    new: str

    def __str__(self):
        return f"{Path(self.span.file).name}:{self.span.line}: `{self.span.text[:70]}` -> `{self.new[:70]}`"

    @property
    def text(self):
        """All of the file in which it lies."""
        old = self.span.source.text
        return old[: self.span.start] + self.new + old[self.span.end :]

    def rules(self, root):
        def overlay(path):
            return self.text if str(path) == os.path.abspath(self.span.file) else None

        return Rules(text.read(root, None, overlay), overlay)


def mutants_of(rules):
    found, counts = {}, {}
    for entry in in_play(rules.outline(Choices())):
        label = entry.label if entry.name else type(entry.node).__name__.lower()
        for node in parts(entry.node):
            for kind, span, new in changes(node):
                if (key := (span.file, span.start, span.end, new)) not in found and new != span.text:
                    counts[label] = counts.get(label, 0) + 1
                    found[key] = Mutant(f"{label}/{counts[label]}", kind, span, new)
    return list(found.values())


def in_play(outline):
    """The steps, phases and state, and all that they name. What only claims, examples or views use is left alone."""
    roots = t.Step | t.Phase | t.State | t.Start | t.Overrides
    live = [entry for entry in outline.entries if isinstance(entry.node, roots)]
    rest = [entry for entry in outline.entries if isinstance(entry.node, t.Function | t.Action | t.TypeDef | t.Table)]
    for entry in live:
        names = {node.text for node in parts(entry.node) if isinstance(node, t.Name)}
        live += [other for other in rest if other not in live and any(map(other.answers_to, names))]
    return [entry for entry in outline.entries if entry in live]


def parts(declaration):
    """A phase's steps are entries of their own. A table's numbering, and a table file, are not rules."""
    match declaration:
        case t.Phase():
            return t.walk((declaration.parameters, declaration.then))
        case t.Table(file=None):
            numbering = {node.text for node in t.walk(declaration.where) if isinstance(node, t.Name)}
            cells = (zip(declaration.columns, row.cells, strict=True) for row in declaration.rows)
            return t.walk(tuple(cell for row in cells for column, cell in row if column.name.text not in numbering))
        case t.Table():
            return ()
    extensions = tuple(extension.body for extension in getattr(declaration, "extensions", ()))
    return dict.fromkeys(t.walk((declaration, extensions)))


def changes(node):
    yield from (("guard", span, new) for span, new in of_guards(node))
    yield from (("bound", span, new) for span, new in of_bounds(node))
    yield from (("statement", span, new) for span, new in of_statements(node))


def of_guards(node):
    for condition in filter(None, conditions(node)):
        yield condition.span, "true"
        yield condition.span, "false"
    match node:
        case t.Binary(op=op) if op in COMPARISONS:
            yield operator(node.left, op, node.right), COMPARISONS[op]
        case t.Logic(op=op, operands=operands):
            texts = [f"({operand.span.text})" for operand in operands]
            yield node.span, f"({(' or ' if op == 'and' else ' and ').join(texts)})"
            for at in range(len(texts)):
                yield node.span, f"({f' {op} '.join(texts[:at] + texts[at + 1 :])})"
        case t.Unary(op="not"):
            yield node.span, f"({node.operand.span.text})"
        case t.Step():
            if node.otherwise:
                yield within(node.span, r" otherwise\b"), ""
            if node.kind == "must move":
                yield within(node.span, r"must "), ""
            if node.by:
                yield node.by.span, f"left_of({node.by.span.text})"
        case t.Overrides():
            yield node.span, ""


def conditions(node):
    match node:
        case t.Step():
            return (node.when, *node.narrowings)
        case t.If() | t.Conditional() | t.For():
            return (node.condition,)
        case t.Generator():
            return tuple(clause for clause in node.clauses if not isinstance(clause, t.ForClause))
    return ()


def of_bounds(node):
    match node:
        case t.Number(value=value):
            yield node.span, str(value + 1)
            if value:
                yield node.span, str(value - 1)
        case t.Range(high=limit) | t.CollectionType(limit=limit) if limit and not isinstance(limit, t.Number):
            yield limit.span, f"({limit.span.text} - 1)"
        case t.Binary(op=op) if op in ARITHMETIC:
            yield operator(node.left, op, node.right), ARITHMETIC[op]
        case t.Name(text=word) if word in OPPOSITES:
            yield node.span, OPPOSITES[word]


def of_statements(node):
    if isinstance(node, t.Statement) and not isinstance(node, t.Let | t.If | t.For):
        yield node.span, ""
    match node:
        case t.Assign(op=op):
            yield from ((operator(node.place, op, node.value), new) for new in ASSIGNMENTS.get(op, ()))
        case t.Go(then=then) if then:
            yield node.span, f"go {then.span.text}"
        case t.End():
            yield node.span, "end with no winner"


def operator(left, op, right):
    return within(Span(left.span.source, left.span.end, right.span.start), re.escape(op))


def within(span, pattern):
    return Span(span.source, *re.compile(pattern).search(span.source.text, span.start, span.end).span())
