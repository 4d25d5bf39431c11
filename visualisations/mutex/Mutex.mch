/* Peterson's mutual exclusion, with a planted bug:
   a process gives way before it raises its flag.
   Swap those two steps, and the check passes. */
MACHINE Mutex
SETS
    PROCESS = {P, Q};
    PLACE = {idle, halfway, waiting, critical}
DEFINITIONS
    OTHER(p) == {P |-> Q, Q |-> P}(p)
VARIABLES place, raised, turn
INVARIANT
    place : PROCESS --> PLACE & raised <: PROCESS & turn : PROCESS &
    card(place |> {critical}) <= 1 /*@desc "At most one process is inside" */
INITIALISATION
    place := PROCESS * {idle} || raised := {} || turn := P
OPERATIONS
    give_way(p) =
        PRE p : PROCESS & place(p) = idle
        THEN turn := OTHER(p) || place(p) := halfway
        END;

    raise_flag(p) =
        PRE p : PROCESS & place(p) = halfway
        THEN raised := raised \/ {p} || place(p) := waiting
        END;

    enter(p) =
        PRE p : PROCESS &
            (OTHER(p) /: raised or turn = p) /*@desc "The other has its flag up and has the turn" */ &
            place(p) = waiting
        THEN place(p) := critical
        END;

    leave(p) =
        PRE p : PROCESS & place(p) = critical
        THEN raised := raised - {p} || place(p) := idle
        END
END
