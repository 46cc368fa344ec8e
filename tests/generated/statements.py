"""Random Rust statements. Each function aims at one way in which a switch could change a program."""

from collections.abc import Callable

from expressions import (
    COMPARISONS,
    Scope,
    condition,
    constant_number,
    number,
    temporary,
)


def binding(scope: Scope) -> str:
    value, name = number(scope, 2), scope.name("n")
    scope.numbers.append(name)
    return f"let {name}: u32 = {value};"


def new_guard(scope: Scope) -> str:
    value, name = number(scope, 0), scope.name("g")
    scope.guards.append(name)
    return f"let {name} = guard({value} + {10 * next(scope.serials)});"


def control(scope: Scope) -> str:
    turn = scope.name("i")
    inner = scope.inner(turn)
    return scope.pick(
        lambda: f"if {condition(scope)} {{ return {number(scope)}; }}",
        lambda: f"if {condition(scope)} {{ {simple(scope.inner())} }} else {{ note({number(scope, 0)}); }}",
        lambda: (
            f"for {turn} in 0..{scope.variable()} % 4 {{ if {condition(inner, 0)} {{ continue; }} {simple(inner)} }}"
        ),
        lambda: f"let mut {turn} = 0; while {turn} < {scope.variable()} % 4 {{ tick(); {turn} += 1; show({turn}); }}",
    )


def temporaries(scope: Scope) -> str:
    value, later = f"{temporary(scope)} + {number(scope, 0)}", f"note({scope.variable()})"
    held, made = scope.name("_held"), f"guard({number(scope)})"
    return scope.pick(
        lambda: f"let {held} = ({value}, {condition(scope, 0)} && {later} > 1);",
        lambda: f"guard({value});",
        lambda: f"let _ = guard({value});",
        lambda: f"let (_, {held}) = (guard({value}), {made}.next());",
        lambda: f"let {held} = &guard({value});",
        lambda: f"let Some({held}) = {made}.odd().max(Some({value})) else {{ return {later}; }};",
        lambda: f"if let Some(1 | 3) = {made}.odd() {{ {later}; }} else {{ note({value}); }}",
        lambda: f"match {value} {{ 2 | 4 => {{ {later}; }} _ => {{ note(0); }} }}",
        lambda: f"for _ in 0..({value}) % 3 {{ {later}; }}",
        lambda: f"note({{ let {held} = {made}; {value} }} + {later});",
        lambda: f"show(({temporary(scope)} > {number(scope, 0)}, {later}));",
        lambda: f"if b > 0 {{ let {held} = {made}; match {value} {{ 1 => tick(), _ => {{}} }} tick(); }}",
        lambda: f"for _ in 0..1 {{ let {held} = {made}; if let Some(_) = guard(b).odd() {{ tick(); }} }}",
        lambda: f"note((|| {{ let {held} = {made}; {value} }})() + {later});",
        lambda: f"show(vec![{value}, {later}].len() + {later} as usize);",
    )


def captures(scope: Scope) -> str:
    declared, name, closure = new_guard(scope), scope.guards.pop(), scope.name("c")
    inner = scope.inner()
    use = scope.pick(
        lambda: f"{name}.close();",
        lambda: f"drop({name});",
        lambda: f"peek(&{name});",
        lambda: f"{name}.get();",
        lambda: f"if {condition(inner, 0)} {{ return {name}.get(); }}",
        lambda: f"if {scope.variable()} > 2 && {name}.get() > 20 {{ note(1); }}",
        lambda: f"match {scope.variable()} {{ 1 | 2 => drop({name}), 3 => tick(), _ => {{}} }}",
    )
    body, move = f"{{ {use} {number(inner)} }}", scope.random.choice(["move ", ""])
    made, run = scope.random.choice([(f"{move}|| {body}", "call"), (f"async {move}{body}", "finish")])
    used = scope.random.choice(
        [
            f"{run}({made});",
            f"let {closure} = {made}; note(7); {run}({closure});",
            f"let {closure} = {made}; drop({closure});",
            f"if {run}({made}) > 2 {{ note(8); }}",
        ]
    )
    return f"{declared}\n    {used}\n    note(9);"


def inference(scope: Scope) -> str:
    name, other, a = scope.name("x"), scope.name("y"), scope.variable()
    kind = scope.random.choice(["u8", "u64", "f32"])
    one, big = ("0.1", "3.3") if kind == "f32" else ("1", "100")
    typed, take = f"({a} as {kind})", f"take_{kind}"
    pin = scope.random.choice(
        [
            f"{take}({name});",
            f"if {a} > 50 {{ {take}({name}); }}",
            f"let {other} = {name} + {one}; {take}({other});",
            f"if {name} > {typed} && {a} > 1 {{ tick(); }}",
            f"{name} += {typed};",
            f"{take}({name}); {take}({name} * {one});",
        ]
    )
    return scope.random.choice(
        [
            f"let mut {name} = {one}; {pin} show({name} * {big});",
            f"let mut {name} = {big}; {name} += {one}; show({name}); {pin}",
            f"for mut {name} in vec![{one}, {big}] {{ {pin} show({name}); }}",
            f"let mut {name} = Vec::new(); {name}.push({one}); {name}.push({typed}); show({name}[0]);",
            f"let {name} = ({one}, {a}); {take}({name}.0); show({name}.0);",
            f"show(match {a} {{ 70 => {typed}, 1 => {big}, _ => {one} }});",
            f"let {name} = || {{ if {a} > 50 {{ return {typed}; }} {one} }}; show({name}());",
            f"let {name} = if {a} > 50 {{ Some({typed}) }} else {{ Some({one}) }}; show({name});",
            f"let {name} = |v| {{ {take}(v); show(v); }}; {name}({one});",
            f"let mut {name} = Vec::new(); {name}.push({typed}); show({name});",
            f"let {name} = make(); {take}({name}); show({name});",
            f"let {name} = {one}; {take}({name}); show({name}.clone().max({one})); {take}({name});",
            f"let {name}; {name} = {typed}; show({name});",
            f'let {name} = &String::from("a"); show({name}.trim());',
        ]
    )


def overflow(scope: Scope) -> str:
    kind, a = scope.random.choice(["u8", "i8", "i32", "u64"]), scope.variable()
    edges = [f"{kind}::MAX", f"{kind}::MIN", f"(0 as {kind})", f"!(0 as {kind})", f"({a} as {kind})"]
    left, right = scope.random.choice(edges), scope.random.choice(edges)
    return scope.pick(
        lambda: f"show({left} {scope.random.choice('+-*/%')} {right});",
        lambda: f"show({left} {scope.random.choice(['<<', '>>'])} ({a} * 9));",
        lambda: f"show(({a} as f32) {scope.random.choice('+-*/')} {scope.random.choice(['0.0', '-0.0', '1.0'])});",
    )


def aliasing(scope: Scope) -> str:
    place, pointer, sign = scope.name("x"), scope.name("p"), scope.random.choice(COMPARISONS)
    compared = f"*{pointer} {sign} replace({pointer}, {scope.variable()})"
    return (
        f"let mut {place}: u32 = {scope.variable()}; let {pointer} = &raw mut {place}; show(unsafe {{ {compared} }});"
    )


def recursion(scope: Scope) -> str:
    name, inner = scope.name("down"), Scope(scope.random, scope.serials, ["n"])
    rest = f"{name}(n - 1) {scope.random.choice('+^|')} {temporary(inner)}"
    body = f"tick();\n    if n < 1 {{ return {number(inner, 0)}; }}\n    {new_guard(inner)}\n    {rest}"
    scope.items.append(f"fn {name}(n: u32) -> u32 {{\n    {body}\n}}")
    return f"note({name}({scope.variable()} % 4));"


def macros(scope: Scope) -> str:
    name, inner = scope.name("m"), Scope(scope.random, scope.serials, ["$n"])
    rule = scope.random.choice([f"{{ note({number(inner)}); $n }}", f"$n * {inner.literal()} + 1"])
    scope.items.append(f"macro_rules! {name} {{\n    ($n:expr) => {{ {rule} }};\n}}")
    return scope.pick(
        lambda: f"note({name}!({scope.variable()}) + {number(scope, 0)});",
        lambda: f'show(format!("{{}}-{{}}", {number(scope)}, {name}!({scope.variable()})));',
        lambda: f'assert!({name}!({scope.variable()}) < 90 || matches!({scope.variable()}, 1 | 2), "too large");',
    )


def iterators(scope: Scope) -> str:
    name, inner = scope.name("some"), Scope(scope.random, scope.serials, ["n", "i"])
    chain = f"(0..n).filter(move |&i| {condition(inner, 0)}).map(move |i| {number(inner)})"
    scope.items.append(f"fn {name}(n: u32) -> impl Iterator<Item = u32> {{\n    {chain}\n}}")
    return f"note({name}({scope.variable()} % 4).last().unwrap_or(0));"


def lines(scope: Scope) -> str:
    read, a = scope.random.choice(["here()", "note(line!())"]), scope.variable()
    return scope.random.choice(
        [
            f"show({read} > 0\n        && {a} > 0);",
            f"note({read}\n        * {a});",
            f"take_u64(\n        0,\n    );\n    {read};",
        ]
    )


def local_items(scope: Scope) -> str:
    name, function = scope.name("Local"), scope.name("define")
    scope.items.append(f"struct {name};")
    scope.items.append(
        f"fn {function}() -> bool {{\n    impl {name} {{ fn same(n: u32) -> u32 {{ n }} }}\n    true\n}}"
    )
    return f"note({name}::same({scope.variable()}));"


def constants(scope: Scope) -> str:
    first, second = scope.name("FIRST"), scope.name("SECOND")
    inner = Scope(scope.random, scope.serials, [first])
    keyword = scope.random.choice(["const", "const", "static"])
    scope.items.append(f"const {first}: u32 = {constant_number(Scope(scope.random, scope.serials, ['7']))};")
    scope.items.append(f"{keyword} {second}: u32 = {constant_number(inner)};")
    if scope.random.random() < 0.3:
        scope.items.append(f"const _: () = assert!({first} < 40);")
    scope.numbers.append(second)
    # In the last two no switch can stand for the constant.
    uses = [
        f"note({second});",
        f"show(({first}, &{second}));",
        f"if let {first} = {scope.variable()} {{ tick(); }}",
        f"show(&[{first} + 1, 2]);",
    ]
    return scope.random.choices(uses, [8, 8, 1, 1])[0]


def namesakes(scope: Scope) -> str:
    """A free constant and an associated one, under one name."""
    name, holder = scope.name("SAME"), scope.name("Holder")
    free = constant_number(Scope(scope.random, scope.serials, ["7"]))
    associated = constant_number(Scope(scope.random, scope.serials, ["(size_of::<Self>() as u32)"]))
    scope.items.append(f"const {name}: u32 = {free};")
    scope.items.append(f"struct {holder}(u16);\nimpl {holder} {{ const {name}: u32 = {associated}; }}")
    uses = [
        f"show(({name}, {holder}::{name}));",
        f"note({name});",
        f"if let {holder}::{name} = {scope.variable()} {{ note({name}); }}",
    ]
    return scope.random.choices(uses, [6, 1, 1])[0]


def tables(scope: Scope) -> str:
    function, table = scope.name("fill"), scope.name("TABLE")
    entry = constant_number(Scope(scope.random, scope.serials, ["(at as u32)", "seed"]))
    # An edit of `at += 1` can make the loop endless, which costs rustc seconds.
    turn = scope.random.choices(["at = [1, 2, 3][at];", "at += 1;"], [5, 1])[0]
    loop = f"let mut at = 0;\n    while at < 3 {{ out[at] = {entry}; {turn} }}"
    body = f"let mut out = [0; 3];\n    {loop}\n    out"
    scope.items.append(f"const fn {function}(seed: u32) -> [u32; 3] {{\n    {body}\n}}")
    value = f"{function}({scope.literal()})"
    definition = scope.pick(
        lambda: f"const {table}: [u32; 3] = {value};",
        lambda: f"const {table}: &[u32] = &{value};",
        lambda: f"static {table}: [u32; 3] = {value};",
    )
    read = f"note({table}[{scope.variable()} as usize % 3]);"
    if scope.random.random() < 0.3:
        return f"{definition} {read}"
    scope.items.append(definition)
    return read


def loops(scope: Scope) -> str:
    """Edits make these endless: in one state, in a cycle of states, or with a count that goes on growing.

    They record nothing, and a `u8` wraps soon, so a mutant that ends at all ends at once.
    """
    name, walker = scope.name("turn"), scope.name("Walk")
    step, end = scope.random.choice([1, 3, 5]), scope.random.randint(7, 20)
    bodies = [
        f"let mut at = n as u8;\n    while at < {end} {{ at += {step}; }}\n    at as u32",
        f"let mut at = n as u8;\n    while at != {end} {{ at = at.wrapping_add({step}); }}\n    at as u32 + n",
        "let mut left = n;\n    let mut turns = 0_u64;\n    while left > 0 { left /= 2; turns += 1; }\n    turns as u32",
        f"let mut at = n as u8;\n    loop {{ if at >= {end} {{ break; }} at += {step}; }}\n    at as u32",
        f"{walker}(n as u8).last().unwrap_or(0) as u32",
    ]
    body = scope.random.choice(bodies)
    if walker in body:
        onward = f"if self.0 > {end} {{ return None; }} self.0 += {step}; Some(self.0)"
        members = f"type Item = u8;\n    fn next(&mut self) -> Option<u8> {{ {onward} }}"
        scope.items.append(f"struct {walker}(u8);\n\nimpl Iterator for {walker} {{\n    {members}\n}}")
    scope.items.append(f"fn {name}(n: u32) -> u32 {{\n    {body}\n}}")
    return f"note({name}({scope.variable()} % 7));"


def simple(scope: Scope) -> str:
    return scope.pick(lambda: f"note({number(scope)});", lambda: temporaries(scope), lambda: inference(scope))


# The last kinds are rare because their mutants hang, or go to the plain engine, which builds each one.
WEIGHTS: dict[Callable[[Scope], str], float] = {
    binding: 6,
    new_guard: 8,
    control: 8,
    temporaries: 16,
    captures: 14,
    inference: 16,
    overflow: 6,
    aliasing: 3,
    recursion: 3,
    macros: 3,
    iterators: 2,
    constants: 2,
    namesakes: 2,
    loops: 1.5,
    lines: 1,
    local_items: 0.5,
    tables: 0.5,
}


def statement(scope: Scope) -> str:
    return scope.random.choices(list(WEIGHTS), list(WEIGHTS.values()))[0](scope)
