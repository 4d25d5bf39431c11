//! The functions of the standard library that the evaluator implements. The rest are written in B, in `prelude.def`.

macro_rules! builtins {
    ($($variant:ident $name:literal $signature:literal;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin { $($variant),+ }

        impl Builtin {
            pub fn named(name: &str) -> Option<Builtin> {
                match name { $($name => Some(Builtin::$variant),)+ _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $(Builtin::$variant => $name),+ }
            }

            /// In the notation of `typing::signature`.
            pub(crate) fn signature(self) -> &'static str {
                match self { $(Builtin::$variant => $signature),+ }
            }
        }
    };
}

builtins! {
    ToReal "real" "i>r";
    Floor "floor" "r>i";
    Ceiling "ceiling" "r>i";
    SquareRoot "RSQRT" "r>r";
    Exponential "REXP" "r>r";
    Logarithm "RLOGe" "r>r";
    Sine "RSIN" "r>r";
    Cosine "RCOS" "r>r";
    Tangent "RTAN" "r>r";
    ArcSine "RASIN" "r>r";
    ArcCosine "RACOS" "r>r";
    ArcTangent "RATAN" "r>r";
    ArcTangent2 "RATAN2" "rr>r";
    StringToReal "STRING_TO_REAL" "s>r";
    RealToDecimal "REAL_TO_DEC_STRING" "ri>s";
    BitAnd "BAND" "ii>i";
    BitOr "BOR" "ii>i";
    BitXor "BXOR" "ii>i";
    HighestBit "MSB" "i>i";
    Gcd "GCD" "ii>i";
    Choose "CHOOSE" "{x}>x";
    Sort "SORT" "{x}>[x]";
    Force "FORCE" "x>x";
    AssertExpr "ASSERT_EXPR" "bsx>x";
    ToString "TO_STRING" "x>s";
    Format "FORMAT_TO_STRING" "s[x]>s";
    Print "PRINT_STRING" "s>p";
    StringAppend "STRING_APPEND" "ss>s";
    StringLength "STRING_LENGTH" "s>i";
    StringSplit "STRING_SPLIT" "ss>[s]";
    StringJoin "STRING_JOIN" "[s]s>s";
    StringCodes "STRING_CODES" "s>[i]";
    CodesToString "CODES_TO_STRING" "[i]>s";
    Upper "STRING_TO_UPPER" "s>s";
    Lower "STRING_TO_LOWER" "s>s";
    StringIsInt "STRING_IS_INT" "s>p";
    StringToInt "STRING_TO_INT" "s>i";
    DecimalToInt "DEC_STRING_TO_INT" "si>i";
    IntToDecimal "INT_TO_DEC_STRING" "ii>s";
    IntToHex "INT_TO_HEX_STRING" "i>s";
    IsRegex "IS_REGEX" "s>p";
    RegexMatch "REGEX_MATCH" "ss>p";
    RegexReplace "REGEX_REPLACE" "sss>s";
    RegexSearchAll "REGEX_SEARCH_ALL" "ss>[s]";
    RegexFind "REGEX_FIND" "sis>(i[s])";
    SvgPoints "svg_points" "[(nm)]>s";
    SvgAxis "svg_axis" "{m}nnn>s";
    SvgSetPolygon "svg_set_polygon" "{i}nnn>s";
    SvgSetPolygonAuto "svg_set_polygon_auto" "{i}nn>s";
    SvgTrain "svg_train" "mmnnn>s";
    SvgDashes "svg_dasharray_for_intervals" "[(nm)]>s";
    CountSteps "COUNT_STEPS" "s>i";
}

impl Builtin {
    /// Whether its result can tell the elements of a deferred set apart.
    pub fn sees_order(self) -> bool {
        matches!(self, Builtin::Choose | Builtin::Sort | Builtin::ToString | Builtin::Format)
    }
}

/// The library functions that read or change the world outside the model, with whether each is a predicate.
pub(crate) fn outside_function(name: &str) -> Option<bool> {
    const PREDICATES: &str =
        "fprintf EOF EOF_STDIN FILE_EXISTS DIRECTORY_EXISTS FILE_PROPERTY DIRECTORY_PROPERTY SET_PREF";
    const OTHERS: &str = "FPRINTF fvprintf SEE SEEN GET_CODE GET_CODE_STDIN READ_LINE READ_FILE_AS_STRING \
        READ_FILE_AS_STRINGS READ_CSV READ_CSV_STRINGS READ_CSV_SEQUENCE READ_XML WRITE_XML READ_JSON WRITE_JSON FILES \
        FULL_FILES DIRECTORIES FULL_DIRECTORIES ARGV ARGC TIME TIMESTAMP TIMESTAMP_INFO DELTA_WALLTIME GET_INFO \
        CURRENT_FILE_POSITION RANDOM random_element random_subset random_permutation";
    let lists = |names: &str| names.split_whitespace().any(|listed| listed == name);
    (lists(PREDICATES) || lists(OTHERS)).then(|| lists(PREDICATES))
}

/// The `.def` files that come with ProB. Including one needs no file.
pub(crate) fn is_standard_file(name: &str) -> bool {
    name.starts_with("Library")
        || ["CHOOSE.def", "SORT.def", "SCCS.def"].iter().any(|file| file.eq_ignore_ascii_case(name))
}

/// The text of a machine of the standard library: constants that make library functions usable as B functions.
pub(crate) fn standard_machine(name: &str) -> Option<String> {
    let functions = match name {
        "LibraryStrings" => {
            "length:STRING_LENGTH(a) append:STRING_APPEND(a,b) split:STRING_SPLIT(a,b) \
            join:STRING_JOIN(a,b) chars:STRING_CHARS(a) codes:STRING_CODES(a) str2int:STRING_TO_INT(a) \
            int2str:INT_TO_STRING(a) int2decStr:INT_TO_DEC_STRING(a,b) decStr2int:DEC_STRING_TO_INT(a,b)"
        }
        "LibraryMath" => {
            "sin:SIN(a) cos:COS(a) tan:TAN(a) sinx:SINx(a,b) cosx:COSx(a,b) tanx:TANx(a,b) \
            logx:LOGx(a,b,c) gcd:GCD(a,b) msb:MSB(a) abs:ABS(a)"
        }
        "LibraryBits" => {
            "band:BAND(a,b) bor:BOR(a,b) bxor:BXOR(a,b) bnot:BNOT(a) blshift:BLSHIFT(a,b) brshift:BRSHIFT(a,b)"
        }
        _ => return None,
    };
    let equation = |(constant, call): (&str, &str)| {
        format!("{constant} = %{}.(btrue | {call})", &call[call.find('(').unwrap_or(0)..])
    };
    let functions: Vec<_> = functions.split_whitespace().filter_map(|entry| entry.split_once(':')).collect();
    let constants: Vec<_> = functions.iter().map(|(constant, _)| *constant).collect();
    let equations: Vec<_> = functions.into_iter().map(equation).collect();
    Some(format!(
        "MACHINE {name}\nABSTRACT_CONSTANTS {}\nPROPERTIES\n  {}\nEND",
        constants.join(", "),
        equations.join(" &\n  ")
    ))
}
