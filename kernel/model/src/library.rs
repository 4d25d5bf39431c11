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

            /// In the notation of `classical::signature`.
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
    Choose "CHOOSE" "{x}>x";
    Sort "SORT" "{x}>[x]";
    Force "FORCE" "x>x";
    AssertExpr "ASSERT_EXPR" "bsx>x";
    ToString "TO_STRING" "x>s";
    Format "FORMAT_TO_STRING" "s[x]>s";
    StringAppend "STRING_APPEND" "ss>s";
    StringLength "STRING_LENGTH" "s>i";
    StringSplit "STRING_SPLIT" "ss>[s]";
    StringJoin "STRING_JOIN" "[s]s>s";
    StringCodes "STRING_CODES" "s>[i]";
    CodesToString "CODES_TO_STRING" "[i]>s";
    StringIsInt "STRING_IS_INT" "s>p";
    StringToInt "STRING_TO_INT" "s>i";
    BitAnd "BAND" "ii>i";
    BitOr "BOR" "ii>i";
    BitXor "BXOR" "ii>i";
    Gcd "GCD" "ii>i";
}

/// The `.def` files that come with ProB. Including one needs no file.
pub(crate) fn is_standard_file(name: &str) -> bool {
    name.starts_with("Library")
        || ["CHOOSE.def", "SORT.def", "SCCS.def"].iter().any(|file| file.eq_ignore_ascii_case(name))
}
