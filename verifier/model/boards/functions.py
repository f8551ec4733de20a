"""The built-ins that ask about a board. Their formulas can use the functions of `lookups.py`.

A set that grows from its neighbours is written `any(n in found for n in entering(c))`, since compiled code turns that
into a few shifts of machine words.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from verifier.errors import Code, mistake
from verifier.model import ir, shorthand
from verifier.model import types as ty
from verifier.model.boards import calls, geometry, growing
from verifier.model.boards.board import Board
from verifier.model.boards.calls import Call, Form
from verifier.model.boards.lookups import MOST_PAIRED
from verifier.model.builtin_kinds import BuiltInForms
from verifier.model.names import Lazy
from verifier.model.scope import Scope, fit
from verifier.model.snippets import Snippets
from verifier.syntax import tree as t

# ---- Formulas that others build on


def _grown(call: Call, found: str, among: str | None) -> str:
    """A set with all that one step from it reaches."""
    if call.board.grows:
        return f"{found} + {{n for c in {found} for n in adjacent(c){f' if n in {among}' if among else ''}}}"
    reached = (f"c in {among} and " if among else "") + f"any(n in {found} for n in entering(c))"
    return f"{{c for c in Space if c in {found} or {reached}}}"


def _most_steps(call: Call) -> str:
    """That a way over `among` needs. On a board that grows, it may lead over more spaces than can be laid."""
    return "size(among)" if call.board.grows else "most"


def _group(call: Call, start: str) -> str:
    around = "adjacent" if call.board.grows else "entering"
    onward = f"{{c for c in among if c in found or any(n in found for n in {around}(c))}}"
    return f"repeat({_most_steps(call)}, found = common({start}, among), {onward})"


def _neighbours(call: Call) -> ir.Expr:
    match call.arguments["spaces"]:
        case ir.Apply(op=ir.Op.COLLECT, operands=(only,)):
            return replace(call, arguments={"space": only}).of("adjacent", "space")
    if call.board.grows:
        return call.formula("{n for c in spaces for n in adjacent(c)}")
    return call.formula("{c for c in Space if any(n in spaces for n in entering(c))}")


def _neighbour_at(call: Call) -> ir.Expr:
    match call.arguments["steps"]:
        case ir.Const(value=steps) if not call.board.grows and 0 <= steps <= len(call.board.geometry.names):
            return call.of(call.lookups.steps(steps), "start", "direction")
    return call.formula("repeat(steps, at = start, step(at, direction))")


_ALONG_A_LOOP = """
    let way = ray_list(space, direction) in
    let blocked = min({n for n in 1..size(way) if way[n] not in among} + (size(way) + 1)) in
"""
_BEYOND = "repeat(longest_ray, at = step(space, direction), if at in among then step(at, direction) else at)"


def _beyond(call: Call) -> ir.Expr:
    loops = call.board.geometry.loops
    return call.formula(f"{_ALONG_A_LOOP} if blocked > size(way) then none else way[blocked]" if loops else _BEYOND)


def _run(call: Call, further: bool) -> ir.Expr:
    """With the space beyond it, if it goes `further`."""
    if call.board.geometry.loops:
        return call.formula(f"{_ALONG_A_LOOP} {{way[n] for n in 1..size(way) if n < blocked + {int(further)}}}")
    stop = f"step({_BEYOND}, direction)" if further else _BEYOND
    return call.formula(f"apart(ray_set(space, direction), ray_onward({stop}, direction))")


def _between(call: Call) -> ir.Expr:
    if call.board.geometry.loops:
        hint = "Say which way: `run(a, direction, apart(Space, {b}))`.".replace("Space", call.board.name)
        raise mistake(Code.TYPE, "on a board that loops, two ways lead from one space to another", call.span, hint)
    ways = ir.Const(call.span, ty.CollectionType("set", call.lookups.direction), _own_directions(call))
    return replace(call, arguments={**call.arguments, "directions": ways}).formula("""
        {c for d in directions if other in ray_set(space, d) for c in apart(ray_set(space, d), ray_onward(other, d))}
    """)


def _own_directions(call: Call) -> tuple[int, ...]:
    return tuple(call.lookups.direction.positions[name] for name in call.board.steps)


def _lines(call: Call) -> ir.Expr:
    length = call.constant("length", 1)
    lines = tuple(sorted(call.board.geometry.lines(length)))
    call.scope.names.count_items(len(lines) * length, call.span)
    return ir.Const(call.span, ty.CollectionType("set", call.lookups.spaces), lines)


def _edge(call: Call) -> ir.Expr:
    """It takes any point of the compass, so that `forward` serves on dark squares. A table has only the board's own."""
    code, side, spaces, edges = Snippets(call.span), call.arguments["side"], call.lookups.spaces, call.lookups.edges
    if isinstance(side, ir.Const):
        return code.const(edges[side.value], spaces)
    local, possible = ir.Local("side", side.type), sorted(edges)
    if isinstance(side, ir.Call) and isinstance(table := side.function.body, ir.Pick):
        known = [cell.value for cell in table.cells if isinstance(cell, ir.Const)]
        possible = sorted(set(known)) if len(known) == len(table.cells) else possible
    found: ir.Expr = code.const(edges[possible[-1]], spaces)
    for each in possible[:-1]:
        is_it = code.test(ir.Op.EQUAL, code.get(local), code.const(each, replace(call.lookups.direction, loose=True)))
        found = ir.If(call.span, spaces, is_it, code.const(edges[each], spaces), found)
    return ir.Let(call.span, spaces, local, side, found)


def _facing(call: Call, back: bool, fanned: bool) -> ir.Expr:
    ways = [geometry.opposite(way) if back else way for way in call.board.facing(call.span)]
    return call.of(call.lookups.facing(ways, fanned), "player")


def _row_for(call: Call) -> ir.Expr:
    ways = call.board.facing(call.span)
    if call.board.geometry.look != "hexagons" and (slanting := [way for way in ways if "_" in way]):
        hint = "Rows are counted from a side of the board. Use `distance` from a corner instead."
        raise mistake(Code.TYPE, f"a player who faces `{slanting[0]}` has no rows", call.span, hint)
    return call.of(call.lookups.rows_for(ways), "player", "space")


def _groups(call: Call) -> ir.Expr:
    first = "" if call.board.grows else "if not any(n in among for n in lower(s))"
    return call.formula(f"{{{_group(call, '{s}')} for s in among {first}}}")


def _search(call: Call, among: str | None) -> ir.Expr:
    return call.formula(f"""
        let last = repeat({_most_steps(call)}, so_far = Search({{space}}, 0),
            let found = so_far.reached in let more = ({_grown(call, "found", among)}) in
            if other in found or more == found then so_far else Search(more, so_far.steps + 1)) in
        if other in last.reached then last.steps else none
    """)


def _distance(call: Call) -> ir.Expr:
    board = call.board
    if board.grows:
        far = "abs(x) + abs(y)" if len(board.steps) == 4 else "max(abs(x), abs(y))"
        far = "max(abs(x), abs(y), abs(x + y))" if len(board.steps) == 6 else far
        return call.formula(f"let x = space.x - other.x in let y = space.y - other.y in {far}")
    is_small = len(board.geometry.names) <= MOST_PAIRED
    steps = call.of("steps_between", "space", "other") if is_small else _search(call, None)
    return fit(steps, ty.certain(steps.type))


def _links(call: Call) -> ir.Expr:
    pairs = {tuple(sorted((a, b))) for a, around in enumerate(call.board.geometry.neighbours) for b in around}
    return ir.Const(call.span, ty.CollectionType("set", call.lookups.link()), tuple(sorted(pairs)))


_LONGEST_ROAD = """
    let longest = repeat(size(links), walks = {Walk(c, {}) for link in links for c in link},
        let longer = {Walk(c, walk.used + {link}) for walk in walks for link in links
            if walk.at in link and link not in walk.used for c in link if c != walk.at} in
        if longer == {} then walks else longer) in
    max({size(walk.used) for walk in longest} + 0)
"""


def _ahead(call: Call) -> ir.Expr:
    if call.board.geometry.loops:
        return call.formula("nth((place(start) + steps - 1) % length + 1)")
    return call.formula("let n = place(start) + steps in if n in 1..length then nth(n) else none")


def _number_for(call: Call) -> ir.Expr:
    place = call.of("place_for", "player", "start")
    return fit(place, ty.certain(place.type))


def _lane(call: Call) -> ir.Expr:
    if not call.board.node.clause("with lanes of"):
        hint = "Add `with lanes of 4`, or another length, to its line."
        raise mistake(Code.MISSING, f"`{call.board.name}` has no lanes", call.span, hint, call.board.node.span)
    return call.of("lane_of", "player")


def _tiles(scope: Scope, call: t.Apply, _: ty.Type | None) -> ir.Expr | None:
    """`laid` and `frontier`, on any board."""
    if len(call.arguments) != 1 or not isinstance(name := call.arguments[0], t.Name):
        return None
    found, boards, code = scope.find(name), scope.names.boards, Snippets(call.span)
    state = found.get(name.span) if isinstance(found, Lazy) else scope.infer(name)
    indexes = growing.indexes_of(scope, state) if isinstance(state, ir.Variable) else ()
    board = boards.of_type(indexes[0].type) if boards and len(indexes) == 1 else None
    if not (
        boards and board and isinstance(state, ir.Variable) and (board.grows or isinstance(state.type, ty.MaybeType))
    ):
        hint = "Name a state such as `state tile[s: Spot]: Tile?`, where `Spot` is a board."
        raise mistake(Code.TYPE, f"`{name.text}` does not lie on a board, or is never `none`", name.span, hint)
    lookups, word = boards.lookups[board], name.text.replace("_", " ")
    if board.grows:
        spaces = growing.laid(scope, call.span, state)
    else:
        space, every = (
            ir.Local("space", board.space),
            code.const(tuple(range(len(board.geometry.names))), lookups.spaces),
        )
        nothing = shorthand.expand(scope, call.span, "none", {})
        spaces = code.those("set", space, every, code.test(ir.Op.UNEQUAL, code.read(state, code.get(space)), nothing))
    english = f"the {{board:items}} that have any {word}"
    if call.name.text == "frontier":
        english = f"the empty {{board:items}} next to any {word}"
        around = Call(scope, call.span, lookups, {"spaces": spaces})
        spaces = around.formula(f"apart({_grown(around, 'spaces', None)}, spaces)")
    return replace(spaces, origin=ir.Origin({"board": code.const((), lookups.spaces)}, english, None))


def space_at(scope: Scope, call: t.Apply, board: Board) -> ir.Expr:
    """`Square(column, row)`, or `Field(number)`."""
    assert scope.names.boards
    if board.node.shape == "map":
        raise mistake(Code.TYPE, f"`{board.name}` takes no arguments", call.span, "Write the name of the space.")
    table, names = scope.names.boards.lookups[board].space_at, ("column", "row") if board.is_lattice else ("number",)
    numbers = scope.arguments(call, tuple(ir.Local(name, ty.INT) for name in names), board.node.span)
    checked = tuple(
        ir.Check(call.span, own.type, n, "a number") for own, n in zip(table.parameters, numbers, strict=True)
    )
    found = ir.Check(call.span, board.space, ir.Call(call.span, table.body.type, table, checked), "a space")
    said = {
        "board": ir.Const(call.span, ty.CollectionType("set", board.space), ()),
        **dict(zip(names, numbers, strict=True)),
    }
    english = "the {board:item} in column {column} of row {row}" if board.is_lattice else "{board:item} {number}"
    return replace(found, origin=ir.Origin(said, english, f"`{call.span.text}` is no space of the board"))


# ---- The declarations


def _declared(help_: str, *forms: Form) -> BuiltInForms:
    others = " ".join(f"Also `{form.written}`." for form in forms[1:])
    return BuiltInForms(forms[0].written, f"{help_} {others}".strip(), partial(calls.expand, forms))


def _seat(name: str, help_: str, english: str, back: bool, fanned: bool) -> BuiltInForms:
    return _declared(help_, Form(f"{name}(player)", english, partial(_facing, back=back, fanned=fanned), "rows"))


_OFF_THE_ROUTE = "starts from a space that is not on that player's route"

DECLARATIONS = (
    _declared(
        "The set of the spaces next to a space, or to any of a set.",
        Form("neighbours(spaces)", "the {board:items} next to {spaces}", _neighbours),
        Form(
            "neighbours(spaces, directions)",
            "the {board:items} one step from {spaces} towards {directions}",
            "{n for c in spaces for d in directions for n in stepped(c, d)}",
            "directions",
        ),
    ),
    _declared(
        "The space one step that way, or none off the board.",
        Form(
            "neighbour(start, direction)",
            "the {board:item} one step from {start} towards {direction}",
            lambda call: call.of("step", "start", "direction"),
            "directions",
        ),
        Form(
            "neighbour(start, direction, steps)",
            "the {board:item} {steps} steps from {start} towards {direction}",
            _neighbour_at,
            "directions",
            "cannot go so many steps",
        ),
    ),
    _declared(
        "The list of the spaces from the next one that way up to the edge.",
        Form(
            "ray(space, direction)",
            "the {board:items} in a line from {space} towards {direction}",
            lambda call: call.of("ray_list", "space", "direction"),
            "rows",
        ),
    ),
    _declared(
        "The set of the spaces that way, for as long as they are among these.",
        Form(
            "run(space, direction, among)",
            "the unbroken line from {space} towards {direction} of {among}",
            partial(_run, further=False),
            "rows",
        ),
    ),
    _declared(
        "The first space that way which is not among these, or none at the edge.",
        Form(
            "beyond(space, direction, among)",
            "the first {board:item} from {space} towards {direction} that is not one of {among}",
            _beyond,
            "rows",
        ),
    ),
    _declared(
        "The set of the spaces that way, up to and with the first that is not among these.",
        Form(
            "sight(space, direction, among)",
            "the {board:items} in sight of {space} towards {direction}, looking over {among}",
            partial(_run, further=True),
            "rows",
        ),
    ),
    _declared(
        "The set of the spaces between two in a straight line. It is empty if they are in none.",
        Form("between(space, other)", "the {board:items} between {space} and {other}", _between, "rows"),
    ),
    _declared(
        "The set of the spaces so many steps one way and so many across, whatever lies between.",
        Form(
            "leaps(space, along, across)",
            "the {board:items} a leap of {along} by {across} from {space}",
            lambda call: call.of(call.lookups.leaps(call.constant("along", 0), call.constant("across", 0)), "space"),
            "rows",
        ),
    ),
    _declared(
        "The set of all the sets of so many spaces in a straight row.",
        Form("lines(length)", "the lines of {length} {board:items} in a row", _lines, "rows"),
    ),
    _declared("The set of the spaces at that edge.", Form("edge(side)", "the edge towards {side}", _edge, "rows")),
    _seat("forward", "The direction that a player faces.", "the far side of {player}", back=False, fanned=False),
    _seat("backward", "The direction behind a player.", "the near side of {player}", back=True, fanned=False),
    _seat(
        "forwards",
        "The set of the board's directions that lead forward for a player, straight or slanting.",
        "the forward directions of {player}",
        back=False,
        fanned=True,
    ),
    _seat(
        "backwards",
        "The set of the board's directions that lead back for a player, straight or slanting.",
        "the backward directions of {player}",
        back=True,
        fanned=True,
    ),
    _declared(
        "The direction that leads back.",
        Form(
            "opposite(direction)",
            "the opposite of {direction}",
            lambda call: call.of(call.lookups.opposite, "direction"),
            "directions",
        ),
    ),
    _declared(
        "The direction so many of the board's directions further clockwise.",
        Form(
            "turned(direction, steps)",
            "the direction {steps} further clockwise than {direction}",
            "clockwise((bearing(direction) + steps) % ways)",
            "directions",
            "turns a direction that this board does not have",
        ),
    ),
    _declared(
        "The row of a space as a player counts it. The nearest is 1.",
        Form("row_for(player, space)", "the row of {space}, counted from the side of {player}", _row_for, "rows"),
    ),
    _declared(
        "The set of all those that a chain among them joins to a space, or to any of a set.",
        Form(
            "group(spaces, among)",
            "the group of {spaces} among {among}",
            lambda call: call.formula(_group(call, "spaces")),
        ),
    ),
    _declared("The set of all the groups that these form.", Form("groups(among)", "the groups of {among}", _groups)),
    _declared(
        "Whether a chain among the first spaces has one of these and one of those in it.",
        Form(
            "joins(among, these, those)",
            "a chain of {among} joins {these} to {those}",
            lambda call: call.formula(f"let chain = {_group(call, 'these')} in any(c in chain for c in those)"),
        ),
    ),
    _declared(
        "The fewest steps from one space to another. If each must be onto a space among some, it can be none.",
        Form(
            "distance(space, other)",
            "the distance from {space} to {other}",
            _distance,
            error="finds no way between them",
        ),
        Form(
            "distance(space, other, among)",
            "the distance from {space} to {other} over {among}",
            lambda call: _search(call, "among"),
        ),
    ),
    _declared(
        "The set of the spaces that at most so many steps reach, with the one where they start.",
        Form(
            "within(spaces, steps)",
            "the {board:items} at most {steps} steps from {spaces}",
            lambda call: call.formula(f"repeat(steps, found = spaces, {_grown(call, 'found', None)})"),
            error="cannot go so many steps",
        ),
        Form(
            "within(spaces, steps, among)",
            "the {board:items} at most {steps} steps from {spaces} over {among}",
            lambda call: call.formula(f"repeat(steps, found = spaces, {_grown(call, 'found', 'among')})"),
            error="cannot go so many steps",
        ),
    ),
    _declared(
        "The set of all the pairs of neighbours.",
        Form("links()", "the links between neighbouring {board:items}", _links, "an end"),
    ),
    _declared(
        "The most of these links in one walk that uses none twice.",
        Form("longest_road(links)", "the length of the longest road of {links}", _LONGEST_ROAD, "an end"),
    ),
    _declared(
        "The space so many on along the track, or along a player's route. Past the end, it is none.",
        Form(
            "ahead(start, steps)",
            "the {board:item} {steps} ahead of {start}",
            _ahead,
            "a track",
            "starts in a lane, and does not say whose route is meant",
        ),
        Form(
            "ahead(start, steps, player)",
            "the {board:item} {steps} ahead of {start} on the way of {player}",
            "let n = place_for(player, start) + steps in if n in 1..longest_route then nth_for(player, n) else none",
            "a track",
            _OFF_THE_ROUTE,
        ),
    ),
    _declared(
        "The number of a space along a player's route, from 1. That of none is 0.",
        Form(
            "number_for(player, start)",
            "the number of {start} on the way of {player}",
            _number_for,
            "a track",
            "asks about a space that is not on that player's route",
        ),
    ),
    _declared(
        "The list of all the spaces that a player's pieces pass, in order.",
        Form("route(player)", "the way of {player}", lambda call: call.of("route_of", "player"), "a track"),
    ),
    _declared(
        "The set of the spaces in a player's lane.", Form("lane(player)", "the lane of {player}", _lane, "a track")
    ),
    BuiltInForms("laid(state)", "The set of the spaces at which a state is not none.", _tiles),
    BuiltInForms(
        "frontier(state)", "The set of the spaces at which a state is none, next to one where it is not.", _tiles
    ),
)
