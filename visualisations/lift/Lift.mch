/* A lift that serves calls,
   and never travels with its door open. */
MACHINE Lift
SETS
    DOOR = {open, closed}
CONSTANTS top
PROPERTIES top = 4
VARIABLES floor, door, calls
INVARIANT
    floor : 0..top &
    door : DOOR &
    calls <: 0..top &
    /* An open door has answered its floor's call. */
    (door = open => floor /: calls)
INITIALISATION
    floor := 0 || door := closed || calls := {}
OPERATIONS
    call(at) =
        PRE at : 0..top & at /: calls &
            (at = floor => door = closed)
        THEN calls := calls \/ {at}
        END;

    up =
        SELECT door = closed &
            #at.(at : calls & at > floor)
        THEN floor := floor + 1
        END;

    down =
        SELECT door = closed &
            #at.(at : calls & at < floor)
        THEN floor := floor - 1
        END;

    open_door =
        SELECT door = closed & floor : calls
        THEN door := open ||
            calls := calls - {floor}
        END;

    close_door =
        SELECT door = open
        THEN door := closed
        END;

    count <-- waiting =
        count := card(calls)
END
