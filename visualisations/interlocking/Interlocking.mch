/* A station with two platforms. A train may only enter
   a route whose blocks are all locked for it.

                  +-- North --+
     -- West -----+           +----- East --
                  +-- South --+                       */
MACHINE Interlocking
SETS
    BLOCK = {West, North, South, East};
    ROUTE = {R1, R2, R3, R4};
    ASPECT = {red, green}
CONSTANTS entry, exit, blocks
PROPERTIES
    entry = {R1 |-> West, R2 |-> West,
             R3 |-> North, R4 |-> South} &
    exit = {R1 |-> North, R2 |-> South,
            R3 |-> East, R4 |-> East} &
    blocks = entry \/ exit
VARIABLES reserved, locked, signal, occupied
INVARIANT
    reserved <: ROUTE &
    locked : BLOCK +-> ROUTE &
    signal : ROUTE --> ASPECT &
    occupied <: BLOCK &
    locked~ = reserved <| blocks &
    !r.(r : ROUTE & signal(r) = green =>
        r : reserved & exit(r) /: occupied)
INITIALISATION
    reserved := {} || locked := {} ||
    signal := ROUTE * {red} || occupied := {}
OPERATIONS
    arrive =
        SELECT West /: occupied
        THEN occupied := occupied \/ {West}
        END;

    reserve(r) =
        PRE r : ROUTE - reserved &
            blocks[{r}] /\ dom(locked) = {}
        THEN
            reserved := reserved \/ {r} ||
            locked := locked \/ blocks[{r}] * {r}
        END;

    clear(r) =
        PRE r : reserved & signal(r) = red &
            exit(r) /: occupied
        THEN signal(r) := green
        END;

    move(r) =
        PRE r : reserved & signal(r) = green &
            entry(r) : occupied
        THEN
            occupied := (occupied - {entry(r)})
                        \/ {exit(r)} ||
            signal(r) := red
        END;

    release(r) =
        PRE r : reserved & signal(r) = red
        THEN
            reserved := reserved - {r} ||
            locked := locked |>> {r}
        END;

    depart =
        SELECT East : occupied
        THEN occupied := occupied - {East}
        END;

    count <-- trains =
        count := card(occupied)
END
