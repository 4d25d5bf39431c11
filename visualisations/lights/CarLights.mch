/* The exterior lights of a car: low beam, indicators,
   hazard warning and brake lights. */
MACHINE CarLights
SETS
    MODE = {off, auto, on};
    STALK = {left, neutral, right}
DEFINITIONS
    BLINKING == IF hazard = TRUE THEN {left, right}
                ELSIF engine = TRUE THEN {stalk} - {neutral}
                ELSE {} END;
    BEAM(e, m, d) == bool(e = TRUE & (m = on or (m = auto & d = TRUE)))
VARIABLES engine, mode, stalk, hazard, braking, dark, beam, lit
INVARIANT
    engine : BOOL & mode : MODE & stalk : STALK & hazard : BOOL &
    braking : BOOL & dark : BOOL & beam : BOOL & lit <: STALK &
    lit : {{}, BLINKING} /*@desc "Only the wanted indicators flash" */ &
    (engine = TRUE & dark = TRUE & mode /= off => beam = TRUE)
INITIALISATION
    engine, hazard, braking, dark, beam := FALSE, FALSE, FALSE, FALSE, FALSE ||
    mode := off || stalk := neutral || lit := {}
OPERATIONS
    start_engine =
        SELECT engine = FALSE &
            braking = TRUE /*@desc "The engine starts only with the brake pressed" */
        THEN engine := TRUE || beam := BEAM(TRUE, mode, dark)
        END;

    stop_engine =
        SELECT engine = TRUE
        THEN engine := FALSE || beam := FALSE || lit := {}
        END;

    set_lights(to) =
        PRE to : MODE & to /= mode /*@desc "The switch is already there" */
        THEN mode := to || beam := BEAM(engine, to, dark)
        END;

    indicate(to) =
        PRE to : STALK & to /= stalk /*@desc "The stalk is already there" */
        THEN stalk := to || lit := {}
        END;

    press_hazard = BEGIN hazard := bool(hazard = FALSE) || lit := {} END;

    work_brake = braking := bool(braking = FALSE);

    flash =
        SELECT BLINKING /= {} /*@desc "No indicator is switched on" */
        THEN lit := BLINKING - lit
        END;

    day_or_night =
        BEGIN
            dark := bool(dark = FALSE) ||
            beam := BEAM(engine, mode, bool(dark = FALSE))
        END
END
