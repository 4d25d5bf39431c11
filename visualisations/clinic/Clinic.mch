/* A waiting room with three chairs, and a bug.
   Press F5 to find it, then mend it here. */
MACHINE Clinic
SETS
    PATIENT = {ann, bob, cid, dot}
CONSTANTS chairs
PROPERTIES chairs = 3
VARIABLES waiting, treated, radio
INVARIANT
    waiting <: PATIENT &
    treated <: PATIENT &
    radio : BOOL &
    waiting /\ treated = {} &
    card(treated) <= 1 &
    /*@label "everyone has a chair" */
    card(waiting) <= chairs
INITIALISATION
    waiting := {} || treated := {} ||
    radio := FALSE
OPERATIONS
    arrive(p) =
        PRE p : PATIENT - waiting - treated &
            card(waiting) < chairs
        THEN waiting := waiting \/ {p}
        END;

    call_in(p) =
        PRE p : waiting & treated = {}
        THEN waiting := waiting - {p} ||
            treated := {p}
        END;

    send_back =
        SELECT treated /= {}
        THEN waiting := waiting \/ treated ||
            treated := {}
        END;

    discharge =
        SELECT treated /= {}
        THEN treated := {}
        END;

    switch_radio =
        radio := bool(radio = FALSE)
END
