//! Machines of any size.

use itertools::Itertools;

/// The template once for each number below `count`, with that number for `#`.
pub fn repeated(template: &str, count: usize, separator: &str) -> String {
    (0..count).map(|number| template.replace('#', &number.to_string())).join(separator)
}

/// So many variables, each with an operation that turns it.
pub fn dials(count: usize) -> String {
    let [names, types, values, turns] = [
        ("d#", ", "),
        ("d# : 0..9", " & "),
        ("d# := 0", " || "),
        ("turn#(by) = PRE by : 1..2 THEN d# := (d# + by) mod 10 END", ";\n"),
    ]
    .map(|(each, between)| repeated(each, count, between));
    format!("MACHINE M VARIABLES {names} INVARIANT {types} INITIALISATION {values} OPERATIONS {turns} END")
}

/// So many initialised states, in multiples of 500. The first of four counters can be reset, and the last wraps round.
pub fn counters(states: usize) -> String {
    let last = states / 500;
    format!(
        "MACHINE M VARIABLES a, b, c, d INVARIANT a : 0..9 & b : 0..9 & c : 0..4 & d : NAT
         INITIALISATION a, b, c, d := 0, 0, 0, 0 OPERATIONS
         one = SELECT a < 9 THEN a := a + 1 END; two = SELECT b < 9 THEN b := b + 1 END;
         three = SELECT c < 4 THEN c := c + 1 END; turn = d := (d + 1) mod {last}; reset = SELECT a = 9 THEN a := 0 END END"
    )
}

/// A picture of so many shapes, in multiples of 100. Every one of them changes in each step.
pub fn shapes(count: usize) -> String {
    let all = format!("i, j • i : 0..99 & j : 0..{}", count / 100 - 1);
    format!(
        r#"MACHINE Shapes VARIABLES n INVARIANT n : 0..2 INITIALISATION n := 0 OPERATIONS next = n := (n + 1) mod 3
        DEFINITIONS VISB_SVG_BOX == rec(width: 1400, height: 900);
        VISB_SVG_OBJECTS ==
            {{{all} | rec(svg_class: "rect", `id`: (i, j), x: 14 * i, y: 11 * j, width: 13, height: 10, event: "next")}};
        VISB_SVG_UPDATES == {{{all} | rec(`id`: (i, j), fill: ["tomato", "gold", "teal"](1 + (i + j + n) mod 3))}}
        END"#
    )
}

/// Couriers round a table of parcels each need the trolleys on both sides, and pack on their own in between.
pub fn couriers(count: usize) -> String {
    format!(
        "MACHINE Couriers DEFINITIONS ALL == 1..{count}; right(c) == (c mod {count}) + 1
         VARIABLES stage, free
         INVARIANT stage : ALL --> 0..4 & free <: ALL &
           !c.(c : ALL => (c /: free <=> (stage(c) >= 3 or #d.(d : ALL & right(d) = c & stage(d) = 4)))) &
           !c.(c : ALL & stage(c) = 4 => stage(right(c)) < 3)
         INITIALISATION stage := (ALL) * {{0}} || free := ALL
         OPERATIONS
           pack(c) = PRE c : ALL & stage(c) < 2 THEN stage(c) := stage(c) + 1 END;
           own(c) = PRE c : free & stage(c) = 2 THEN stage(c) := 3 || free := free - {{c}} END;
           other(c) = PRE c : ALL & stage(c) = 3 & right(c) : free THEN stage(c) := 4 || free := free - {{right(c)}} END;
           deliver(c) = PRE c : ALL & stage(c) = 4 THEN stage(c) := 0 || free := free \\/ {{c, right(c)}} END
         END"
    )
}
