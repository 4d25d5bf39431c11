/* Measure four litres with jugs of three and five.
   The invariant denies that you can: break it. */
MACHINE Jugs
SETS
    JUG = {small, large}
CONSTANTS capacity
PROPERTIES capacity = {small |-> 3, large |-> 5}
VARIABLES level
INVARIANT
    level : JUG --> NATURAL &
    !jug.(jug : JUG => level(jug) <= capacity(jug)) &
    level(large) /= 4
INITIALISATION
    level := JUG * {0}
OPERATIONS
    fill(jug) =
        PRE jug : JUG & level(jug) < capacity(jug)
        THEN level(jug) := capacity(jug)
        END;

    empty(jug) =
        PRE jug : JUG & level(jug) > 0
        THEN level(jug) := 0
        END;

    litres <-- pour(from, to) =
        PRE from : JUG & to : JUG & from /= to &
            level(from) > 0 & level(to) < capacity(to)
        THEN
            LET amount
            BE amount = min({level(from),
                             capacity(to) - level(to)})
            IN
                level := {from |-> level(from) - amount,
                          to |-> level(to) + amount} ||
                litres := amount
            END
        END
END
