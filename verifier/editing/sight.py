"""Resolving the names in expressions, types, statements and sentences, with the locals that are in sight there.

The rules of sight are the type checker's. Unlike it, this goes on after any mistake, and covers the
readings that are not applied.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace

from verifier.editing.catalogue import Catalogue, Names
from verifier.editing.inference import Inference, Typed, Under
from verifier.editing.symbols import BUILT_IN, Definition, Index, Key, Space
from verifier.errors import Span
from verifier.model import builtins, steps
from verifier.model import types as ty
from verifier.model.manual import COLOURS
from verifier.model.scope import Scope
from verifier.model.typeexprs import read_type
from verifier.syntax import tree as t

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^\W\d]\w*(?:\.[^\W\d]\w*)*)\}")


@dataclass(frozen=True)
class Sight:
    index: Index
    catalogue: Catalogue
    types: Inference
    under: Under = None
    locals: Names = field(default_factory=dict)

    def space(self, *key: str) -> Space:
        return self.catalogue.spaces[key]

    def seeing(self, more: Space) -> Sight:
        return replace(self, locals={**self.locals, **more})

    def later(self, at: Span, ask: Callable[[Scope], ty.Type | None]) -> Typed:
        return self.types.later(self.under, {name: self.typed(keys) for name, keys in self.locals.items()}, at, ask)

    def typed(self, keys: tuple[Key, ...]) -> Typed:
        return lambda: next((definition.type() for definition in self.index.defining(keys)), None)

    def bind(self, name: t.Name, node: t.Node, ask: Callable[[Scope], ty.Type | None], owner: Key = ()) -> Sight:
        """Declares a local. One with an `owner` can be seen from other declarations too."""
        key = ("local", *(owner or (name.span.file, str(name.span.start))), name.text)
        self.index.define(key, Definition("local", name, node, self.later(name.span, ask)))
        if owner:
            self.catalogue.spaces[key[:-1]][name.text] = (key,)
        return self.seeing({name.text: (key,)})

    def parameters(self, written: Iterable[t.Parameter], owner: Key = (), in_turn: bool = False) -> Sight:
        """Only those of a step or a property, which are read `in_turn`, can use the ones before them."""
        inner = self
        for parameter in written:
            outer = inner if in_turn else self
            if parameter.how == ":":
                outer.type(parameter.source)
            else:
                outer.visit(parameter.source)
            inner = inner.seeing(outer.bind(parameter.name, parameter, _type_of(parameter), owner).locals)
        return inner

    def type(self, node: t.TypeExpr | None) -> None:
        if isinstance(node, t.Name):
            self.index.refer(node, self.space("value"))
        else:
            self.visit(node)

    def notes(self, notes: t.Notes) -> None:
        for words in (*notes.sentences, *notes.labels):
            self.placeholders(words)

    def placeholders(self, words: t.Words) -> None:
        source = words.span.source
        for found in _PLACEHOLDER.finditer(source.text, words.span.start, words.span.end):
            node: t.Expr | None = None
            start = found.start(1)
            for word in found[1].split(".") if found[1] else ():
                name = t.Name(Span(source, start, start + len(word)), word)
                node = t.Member(name.span, node, name, ()) if node else name
                start += len(word) + 1
            self.visit(node)

    def block(self, nodes: Iterable[t.Node]) -> None:
        sight = self
        for node in nodes:
            if isinstance(node, t.Let):
                sight = sight._let(node)
            else:
                sight.visit(node)

    def call(self, node: t.Apply | None, space: Space) -> None:
        if node:
            self.index.refer(node.name, space)
            self.visit(node.arguments)

    def in_phases(self, names: Iterable[t.Name]) -> Sight:
        names = list(names)
        for name in names:
            self.index.refer(name, self.space("phase"))
        return self.sharing([self.space("local", "phase", name.text) for name in names])

    def sharing(self, spaces: list[Space]) -> Sight:
        """Brings into sight the arguments that all of these have."""
        common = {
            name: tuple(dict.fromkeys(key for space in spaces for key in space[name]))
            for name in (spaces[0] if spaces else ())
            if all(name in space for space in spaces)
        }
        # Namesakes of different types are not shared, which shows only where the name has another meaning.
        for name in common.keys() & self.space("value").keys():
            if len({self.typed(space[name])() for space in spaces}) > 1:
                del common[name]
        return self.seeing(common)

    def visit(self, node: object) -> None:
        match node:
            case t.QuotedName(text=written):
                spelt = self.types.ask(self.under, lambda scope: scope.names.spellings.find(node))
                declared = spelt[0] if spelt and len(spelt) == 1 else written
                if declared not in self.space("value"):
                    declared = re.sub(r" \(\d+\)$", "", declared)  # `Archer (2)`, in a table with a `where`.
                self.index.refer(node, self.space("value"), declared)
            case t.Name():
                self.index.refer(node, ChainMap(self.locals, self.catalogue.spaces["value",]))
            case t.Apply():
                self._apply(node)
            case t.Member():
                self.visit((node.subject, node.arguments))
                self.index.refer(node.name, self._parts(node))
            case t.LetIn():
                self._let(node).visit(node.body)
            case t.Generator():
                sight = self
                for clause in node.clauses:
                    if isinstance(clause, t.ForClause):
                        sight = sight._each(clause)
                    else:
                        sight.visit(clause)
                sight.visit(node.body)
            case t.After():
                self.visit(node.start)
                self.bind(node.name, node, _value_of(node.start)).visit(node.condition)
            case t.For() | t.DrawFor():
                inner = self._each(node)
                inner.visit(node.condition)
                inner.block(node.body)
            case t.If() | t.DrawIf():
                self.visit(node.condition)
                self.block(node.then)
                self.block(node.otherwise)
            case t.DrawIn():
                self.in_phases(node.phases).block(node.body)
            case t.Shape():
                self.visit((node.at, node.to, node.size, node.showing))
                self.visit(None if self._is_paint(node.colour) else node.colour)
            case t.Do():
                self.call(node.action, self.space("action"))
            case t.Go():
                self.call(node.target, self.space("phase"))
                self.call(node.then, self.space("phase"))
            case t.InPhase():
                self.call(node.target, self.space("phase"))
            case t.RecordType():
                for _, type_ in node.fields:
                    self.type(type_)
            case t.Words():
                self.placeholders(node)
            case t.Notes():
                self.notes(node)
            case t.NamesType():
                pass  # The catalogue has them.
            case t.Node():
                self.visit(tuple(getattr(node, part.name) for part in fields(node)))
            case tuple():
                for item in node:
                    self.visit(item)

    def _let(self, node: t.Let | t.LetIn | t.Binding) -> Sight:
        self.visit(node.value)
        return self.bind(node.name, node, _value_of(node.value))

    def _each(self, node: t.ForClause | t.For | t.DrawFor) -> Sight:
        self.visit(node.source)
        return self.bind(node.name, node, lambda scope: scope.collection(node.source)[1].item)

    def _is_paint(self, node: t.Expr | None) -> bool:
        """`colour red` means the colour, even if a type has a member of that name."""
        if not isinstance(node, t.Name) or node.text in self.locals or node.text not in (*COLOURS, "gray"):
            return False
        return all(each.kind == "member" for each in self.index.defining((("value", node.text),)))

    def _apply(self, node: t.Apply) -> None:
        word = node.name.text
        own = () if word in self.locals else self.index.defining(self.space("value").get(word, ()))
        if word in builtins.CALLED and not any(_can_be_called(definition.node) for definition in own):
            self.index.refer(node.name, {word: ((BUILT_IN, word),)})
        else:
            self.visit(node.name)
        sight = self
        for argument in node.arguments:
            if isinstance(argument, t.Binding):
                sight = sight._let(argument)
            else:
                sight.visit(argument)

    def _parts(self, node: t.Member) -> Space:
        """The parts of the subject's type. If a mistake hides that, any part of that name may be meant."""
        owners: Mapping[Key, Names] = {key: space for key, space in self.catalogue.spaces.items() if key[0] == "part"}
        having = [space for space in owners.values() if node.name.text in space]
        if len(having) == 1:
            return having[0]
        type_ = self.later(node.span, lambda scope: scope.certain(node.subject).type)()
        if isinstance(type_, ty.RecordType | ty.NamesType):
            return owners.get(("part", type_.name), {})
        merged: Names = {}
        for space in () if type_ else owners.values():
            merged |= {name: merged.get(name, ()) + keys for name, keys in space.items()}
        return merged


def _can_be_called(node: t.Node) -> bool:
    return isinstance(node, t.Function) or (isinstance(node, t.TypeDef) and isinstance(node.type, t.RecordType))


def _value_of(node: t.Expr) -> Callable[[Scope], ty.Type]:
    return lambda scope: scope.infer(node).type


def _type_of(node: t.Parameter) -> Callable[[Scope], ty.Type]:
    def ask(scope: Scope) -> ty.Type:
        if node.how == ":" and not any(isinstance(n, t.Name) and n.text in scope.locals for n in t.walk(node.source)):
            return read_type(scope, node.source)
        return steps.parameter(scope, replace(node, how="in")).local.type

    return ask
