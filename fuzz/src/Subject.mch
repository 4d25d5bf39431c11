/* What formulas, glue, traces and simulations are read against: two examples, and a value of each kind. */
MACHINE Subject
EXTENDS
    Jugs /*@file "../../visualisations/jugs/Jugs.mch" */,
    Signals /*@file "../../visualisations/crossing/Signals.mch" */
SETS E = {a, b, c}; TRAIN
DEFINITIONS GOAL == n = 2; Twice(x) == x + x
VARIABLES n, queue, marks
INVARIANT n : 0..3 & queue : seq(E * BOOL) & marks <: TRAIN
INITIALISATION n, queue, marks := 0, [], {}
OPERATIONS
    move(step, train) = PRE step : -1..1 & n + step : 0..3 & train : TRAIN THEN n, marks := n + step, {train} END;
    put(items) = PRE items : seq(E * BOOL) & size(items) < 3 THEN queue := items END
END
