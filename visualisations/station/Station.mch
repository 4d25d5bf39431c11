/* An interlocking for a station with two platforms.
   Trains follow the points, whatever route was set.
   The locks are what keeps them apart. */
MACHINE Station
SETS
    TRAIN = {Express, Local};
    BLOCK = {West, WestPoints, North, South, EastPoints, East};
    ROUTE = {InNorth, InSouth, OutNorth, OutSouth}
CONSTANTS POINTS, start, path, platform
PROPERTIES
    POINTS = {WestPoints, EastPoints} &
    start = {InNorth |-> West, InSouth |-> West,
             OutNorth |-> North, OutSouth |-> South} &
    path = {InNorth |-> {WestPoints, North}, InSouth |-> {WestPoints, South},
            OutNorth |-> {EastPoints, East}, OutSouth |-> {EastPoints, East}} &
    platform = {InNorth |-> North, InSouth |-> South,
                OutNorth |-> North, OutSouth |-> South}
DEFINITIONS
    NEXT == {West |-> WestPoints, WestPoints |-> lie(WestPoints),
             North |-> EastPoints, South |-> EastPoints, EastPoints |-> East}
VARIABLES at, lie, locked, cleared
INVARIANT
    at : TRAIN >+> BLOCK /*@desc "No two trains share a block" */ &
    lie : POINTS --> {North, South} &
    locked : BLOCK +-> ROUTE &
    cleared <: ROUTE &
    ran(at) /\ POINTS <: dom(locked) /*@desc "Points under a train are locked" */ &
    !p.(p : POINTS /\ dom(locked) => lie(p) = platform(locked(p)))
INITIALISATION
    at := {} || lie := POINTS * {North} || locked := {} || cleared := {}
OPERATIONS
    arrive(train) =
        PRE train : TRAIN - dom(at) &
            West /: ran(at) /*@desc "A train is already waiting at the home signal" */
        THEN at(train) := West
        END;

    throw(points) =
        PRE points : POINTS &
            points /: dom(locked) /*@desc "A route has locked these points" */
        THEN lie(points) := {North |-> South, South |-> North}(lie(points))
        END;

    set_route(route) =
        PRE route : ROUTE &
            path(route) /\ ran(at) = {} /*@desc "A train stands in this route" */ &
            path(route) /\ dom(locked) = {} /*@desc "A part of this route is locked" */ &
            lie[path(route)] = {platform(route)} /*@desc "The points lie the other way" */
        THEN
            locked := locked \/ path(route) * {route} ||
            cleared := cleared \/ {route}
        END;

    move(train) =
        PRE train : dom(at) & at(train) /= East &
            at(train) : POINTS \/ start[cleared] /*@desc "The signal is red" */
        THEN
            at(train) := NEXT(at(train)) ||
            IF at(train) : POINTS
            THEN locked := locked |>> {locked(at(train))}
            ELSE cleared := cleared - start~[{at(train)}]
            END
        END;

    depart(train) =
        PRE train : dom(at) & at(train) = East
        THEN at := {train} <<| at
        END
END
