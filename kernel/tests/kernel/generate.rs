//! Seeded random B text, over an integer `n`, an element `d` of a deferred set `D`, a subset `s`, and a relation `r`.

use fastrand::Rng;

/// A hole in a template is `{{kind}}`: `P` is a predicate, `N` a number, `D` an element, `S` a set, `R` a relation,
/// and `A` a substitution. The templates before the first `""` have no hole that can recur.
fn templates(kind: &str) -> &'static [&'static str] {
    match kind {
        "N" => &[
            "n",
            "n",
            "0",
            "1",
            "2",
            "card(s)",
            "",
            "({{N}} + {{N}})",
            "({{N}} - {{N}})",
            "({{N}} * {{N}})",
            "({{N}} / {{N}})",
            "({{N}} mod 3)",
            "card({{S}})",
            "card({{R}})",
            "[3, 1, 2]({{N}})",
            "max({{{N}}, {{N}}})",
            "IF {{P}} THEN {{N}} ELSE {{N}} END",
            "SIGMA(d).(d : D & d : {{S}} | {{N}})",
            "(-{{N}})",
        ],
        "D" => &["d", "", "d", "d", "{{R}}({{D}})"],
        "S" => &[
            "s",
            "s",
            "D",
            "{d}",
            "",
            "({{S}} \\/ {{S}})",
            "({{S}} /\\ {{S}})",
            "({{S}} - {{S}})",
            "dom({{R}})",
            "ran({{R}})",
            "{{R}}[{{S}}]",
            "{{R}}~[{{S}}]",
            "{d | d : D & d : {{S}} & {{P}}}",
            "UNION(d).(d : D & d : {{S}} | {{S}})",
        ],
        "R" => &[
            "r",
            "r",
            "id(s)",
            "",
            "({{R}} \\/ {{R}})",
            "({{R}} - {{R}})",
            "({{S}} * {{S}})",
            "({{S}} <| {{R}})",
            "({{R}} |>> {{S}})",
            "({{R}} <+ {{{D}} |-> {{D}}})",
            "({{R}} ; {{R}})",
            "closure1({{R}})",
            "({{R}}~)",
            "%d.(d : D & d : {{S}} | {{D}})",
        ],
        "P" => &[
            "n < 2",
            "d : s",
            "s /= {}",
            "n = 1",
            "",
            "{{N}} = {{N}}",
            "{{N}} < {{N}}",
            "{{N}} >= {{N}}",
            "{{N}} : {{N}}..{{N}}",
            "{{D}} : {{S}}",
            "{{D}} /: {{S}}",
            "{{S}} <: {{S}}",
            "{{S}} = {{S}}",
            "{{R}} <<: {{R}}",
            "{{D}} |-> {{D}} : {{R}}",
            "{{R}} : {{S}} +-> {{S}}",
            "{{R}} : D >-> D",
            "({{P}} & {{P}})",
            "({{P}} or {{P}})",
            "({{P}} => {{P}})",
            "({{P}} <=> {{P}})",
            "not({{P}})",
            "!d.(d : D & d : {{S}} => {{P}})",
            "#d.(d : D & d : {{S}} & {{P}})",
            "#n.(n : 0..2 & {{P}})",
        ],
        _ => &[
            "skip",
            "s := s \\/ {d}",
            "s := s - {d}",
            "n := (n + 1) mod 4",
            "",
            "s := {{S}}",
            "r := {{R}}",
            "r(d) := {{D}}",
            "n := max({0, min({{{N}}, 5})})",
            "s, r := {{S}}, {{R}}",
            "BEGIN {{A}}; {{A}} END",
            "CHOICE {{A}} OR {{A}} END",
            "IF {{P}} THEN {{A}} ELSE {{A}} END",
            "ANY d WHERE d : D & d : {{S}} THEN {{A}} END",
            "SELECT {{P}} THEN {{A}} END",
        ],
    }
}

/// Fills the holes of a template. If `total`, no term can be undefined.
pub fn fill(template: &str, depth: usize, total: bool, random: &mut Rng) -> String {
    let Some(end) = template.find("}}") else { return template.to_owned() };
    let all = templates(&template[end - 1..end]);
    let is_partial = |text: &str| [" / ", " mod 3", "]({{", "}}({{"].iter().any(|partial| text.contains(partial));
    let usable = all.iter().take_while(|text| depth > 0 || !text.is_empty());
    let usable: Vec<_> = usable.filter(|text| !(text.is_empty() || total && is_partial(text))).collect();
    let hole = fill(usable[random.usize(..usable.len())], depth.saturating_sub(1), total, random);
    format!("{}{hole}{}", &template[..end - 3], fill(&template[end + 2..], depth, total, random))
}

pub fn machine(random: &mut Rng) -> String {
    let template = "MACHINE Main SETS D DEFINITIONS scope_D == 2 VARIABLES n, s, r
        INVARIANT n : 0..3 & s <: D & r : D <-> D & !d.(d : D => {{P}} or {{P}} or {{P}})
        INITIALISATION n := 0 || s := {} || r := {}
        OPERATIONS
          one(d) = PRE d : D & {{P}} THEN {{A}} END;
          two(d) = PRE d : D THEN {{A}} END;
          three = ANY d WHERE d : D & {{P}} THEN {{A}}; {{A}} END;
          out <-- four(d) = PRE d : s THEN out := {{N}} || {{A}} END
        END";
    fill(template, 2, random.bool(), random)
}
