/* A pedestrian crossing with a push button.
   A car and a walker are never on it together. */
MACHINE Crossing
SETS
    LIGHT = {green, amber, red, red_amber};
    PLACE = {before, on, beyond}
VARIABLES light, walk, requested, car, walker
INVARIANT
    light : LIGHT & walk : BOOL & requested : BOOL &
    car : PLACE & walker : PLACE &
    (walk = TRUE => light = red) &
    not(car = on & walker = on)
INITIALISATION
    light := green || walk := FALSE || requested := FALSE ||
    car := before || walker := before
OPERATIONS
    press_button =
        SELECT requested = FALSE /*@desc "The button is already lit" */ &
            walk = FALSE /*@desc "The walker already has green" */
        THEN requested := TRUE
        END;

    warn_cars =
        SELECT light = green & requested = TRUE
        THEN light := amber
        END;

    stop_cars =
        SELECT light = amber & car /= on
        THEN light := red
        END;

    let_walk =
        SELECT light = red & requested = TRUE
        THEN walk := TRUE || requested := FALSE
        END;

    end_walk =
        SELECT walk = TRUE
        THEN walk := FALSE
        END;

    ready_cars =
        SELECT light = red & walk = FALSE &
            requested = FALSE & walker /= on
        THEN light := red_amber
        END;

    release_cars =
        SELECT light = red_amber
        THEN light := green
        END;

    drive =
        SELECT (car = on or light = green) /*@desc "Cars must wait for green" */ &
            car /= beyond /*@desc "This car has passed" */
        THEN car := {before |-> on, on |-> beyond}(car)
        END;

    next_car =
        SELECT car = beyond
        THEN car := before
        END;

    step =
        SELECT (walker = on or walk = TRUE) /*@desc "The walker must wait for green" */ &
            walker /= beyond /*@desc "This walker has crossed" */
        THEN walker := {before |-> on, on |-> beyond}(walker)
        END;

    next_walker =
        SELECT walker = beyond
        THEN walker := before
        END
END
