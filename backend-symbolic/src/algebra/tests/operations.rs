//! The builtins and the values that random terms are made of.

use dashu_int::IBig;
use fastrand::Rng;
use kcore::Hook::*;
use kcore::value::{List, Map, Set};

use super::*;

pub type Family = &'static [(&'static [Hook], &'static [SortId], SortId)];

pub const GENERAL: Family = &[
    (&[BoolNot], &[BOOL], BOOL),
    (&[BoolAnd, BoolOr, BoolXor, BoolImplies, BoolEq], &[BOOL, BOOL], BOOL),
    (&[IntAdd, IntSub], &[INT, INT], INT),
    (&[IntLt, IntLe, IntGt, IntGe, IntEq, IntNe], &[INT, INT], BOOL),
];

pub const INTEGERS: Family = &[
    (&[IntAdd, IntSub, IntMul], &[INT, INT], INT),
    (&[IntTdiv, IntTmod, IntEdiv, IntEmod], &[INT, INT], INT),
    (&[IntMul, IntEdiv, IntEmod], &[INT, INT], INT),
    (&[IntPow, IntMin, IntMax, IntShl, IntShr], &[INT, INT], INT),
    (&[IntAnd, IntOr, IntXor], &[INT, INT], INT),
    (&[IntAbs, IntNot, IntLog2], &[INT], INT),
    (&[IntPowmod, IntBitRange, IntSignExtendBitRange], &[INT, INT, INT], INT),
    (&[IntDivides], &[INT, INT], BOOL),
];

/// [`WORD`] stands for a width that is chosen once for each application.
pub const WORDS: Family = &[
    (&[MintAdd, MintSub, MintMul], &[WORD, WORD], WORD),
    (&[MintAnd, MintOr, MintXor, MintShl, MintLshr, MintAshr], &[WORD, WORD], WORD),
    (
        &[MintUdiv, MintUrem, MintSdiv, MintSrem, MintPow, MintUmin, MintUmax, MintSmin, MintSmax],
        &[WORD, WORD],
        WORD,
    ),
    (&[MintUlt, MintUle, MintUgt, MintUge, MintSlt, MintSle, MintSgt, MintSge, MintEq], &[WORD, WORD], BOOL),
    (&[MintNot, MintNeg], &[WORD], WORD),
    (&[MintUvalue, MintUvalue, MintSvalue, MintBitwidth], &[WORD], INT),
    (&[MintInteger], &[INT], WORD),
    (&[MintRound, MintSext], &[WORD], BYTE),
    (&[MintRound, MintSext], &[BYTE], WORD),
    (&[MintRound, MintSext], &[WORD], ODD_WORD),
    (&[MintRound, MintSext], &[ODD_WORD], WORD),
    (&[MintMInt2bytes], &[WORD], BYTES),
    (&[MintBytes2MInt, BytesLengthMInt], &[BYTES], WORD),
    (&[BytesGetMInt], &[BYTES, WORD], WORD),
    (&[BytesSubstrMInt], &[BYTES, WORD, WORD], BYTES),
    (&[BytesUpdateMInt, BytesPadRightMInt, BytesPadLeftMInt], &[BYTES, BYTE, BYTE], BYTES),
    (&[BytesReplaceAtMInt], &[BYTES, WORD, BYTES], BYTES),
];

/// What compiled code does with words: it packs fields, checks for overflow, and computes with truth values.
pub const FIELDS: Family = &[
    (&[MintAdd, MintSub, MintAdd, MintSub, MintMul], &[WORD, WORD], WORD),
    (&[MintAnd, MintOr, MintXor], &[WORD, WORD], WORD),
    (&[MintShl, MintLshr, MintAshr, MintUdiv, MintUdiv, MintPow], &[WORD, WORD], WORD),
    (&[MintUlt, MintUge, MintSlt, MintEq], &[WORD, WORD], BOOL),
    (&[KequalIte], &[BOOL, WORD, WORD], WORD),
];

pub const DIGESTS: Family = &[
    (&[KryptoKeccak256raw, KryptoKeccak256raw, KryptoSha256raw, KryptoRipemd160raw], &[BYTES], BYTES),
    (&[BytesBytes2int], &[BYTES, ENDIANNESS, SIGNEDNESS], INT),
    (&[BytesConcat], &[BYTES, BYTES], BYTES),
    (&[MintMInt2bytes], &[WORD], BYTES),
    (&[IntEq], &[INT, INT], BOOL),
    (&[KequalEq], &[BYTES, BYTES], BOOL),
];

pub const BYTE_STRINGS: Family = &[
    (&[BytesConcat], &[BYTES, BYTES], BYTES),
    (&[BytesLength], &[BYTES], INT),
    (&[BytesGet], &[BYTES, INT], INT),
    (&[BytesSubstr], &[BYTES, INT, INT], BYTES),
    (&[BytesSubstr, BytesUpdate, BytesPadRight, BytesPadLeft], &[BYTES, INT, INT], BYTES),
    (&[BytesReplaceAt], &[BYTES, INT, BYTES], BYTES),
    (&[BytesMemset], &[BYTES, INT, INT, INT], BYTES),
    (&[BytesReverse], &[BYTES], BYTES),
    (&[BytesBytes2int], &[BYTES, ENDIANNESS, SIGNEDNESS], INT),
    (&[BytesInt2bytes], &[INT, INT, ENDIANNESS], BYTES),
    (&[BytesInt2bytesNoLen], &[INT, ENDIANNESS, SIGNEDNESS], BYTES),
];

pub const STRINGS: Family = &[
    (&[StringConcat], &[STRING, STRING], STRING),
    (&[StringLength, StringOrd, StringString2int], &[STRING], INT),
    (&[StringChr, StringInt2string], &[INT], STRING),
    (&[StringSubstr], &[STRING, INT, INT], STRING),
    (&[StringFind, StringRfind, StringFindChar, StringRfindChar], &[STRING, STRING, INT], INT),
    (&[StringLt, StringLe, StringGt, StringGe, StringEq], &[STRING, STRING], BOOL),
    (&[StringBase2string], &[INT, INT], STRING),
    (&[StringReplace], &[STRING, STRING, STRING, INT], STRING),
    (&[BytesBytes2string, BytesBytes2hex], &[BYTES], STRING),
    (&[BytesString2bytes], &[STRING], BYTES),
];

pub const MAPS: Family = &[
    (&[MapElement], &[ITEM, ITEM], MAP),
    (&[MapConcat, MapConcat, MapUpdateAll, MapDifference], &[MAP, MAP], MAP),
    (&[MapLookup], &[MAP, ITEM], ITEM),
    (&[MapLookupOrDefault], &[MAP, ITEM, ITEM], ITEM),
    (&[MapUpdate], &[MAP, ITEM, ITEM], MAP),
    (&[MapRemove], &[MAP, ITEM], MAP),
    (&[MapRemoveAll], &[MAP, SET], MAP),
    (&[MapKeys], &[MAP], SET),
    (&[MapKeysList, MapValues], &[MAP], LIST),
    (&[MapInKeys], &[ITEM, MAP], BOOL),
    (&[MapSize], &[MAP], INT),
    (&[MapInclusion, KequalEq], &[MAP, MAP], BOOL),
    (&[MapChoice], &[MAP], ITEM),
];

pub const SETS: Family = &[
    (&[SetElement], &[ITEM], SET),
    (&[SetConcat, SetUnion, SetIntersection, SetDifference], &[SET, SET], SET),
    (&[SetConcat, SetDifference], &[SET, SET], SET),
    (&[SetIn], &[ITEM, SET], BOOL),
    (&[SetInclusion, KequalEq], &[SET, SET], BOOL),
    (&[SetSize], &[SET], INT),
    (&[SetChoice], &[SET], ITEM),
    (&[SetSet2list], &[SET], LIST),
    (&[SetList2set], &[LIST], SET),
];

pub const LISTS: Family = &[
    (&[ListElement], &[ITEM], LIST),
    (&[ListConcat], &[LIST, LIST], LIST),
    (&[ListPush], &[ITEM, LIST], LIST),
    (&[ListGet], &[LIST, INT], ITEM),
    (&[ListUpdate], &[LIST, INT, ITEM], LIST),
    (&[ListMake], &[INT, ITEM], LIST),
    (&[ListUpdateAll], &[LIST, INT, LIST], LIST),
    (&[ListFill], &[LIST, INT, INT, ITEM], LIST),
    (&[ListRange], &[LIST, INT, INT], LIST),
    (&[ListIn], &[ITEM, LIST], BOOL),
    (&[ListSize], &[LIST], INT),
];

pub const SEQUENCES: Family = &[(&[KAppend], &[K, K], K), (&[KequalEq], &[K, K], BOOL)];

pub const FAMILIES: [Family; 10] =
    [INTEGERS, WORDS, FIELDS, DIGESTS, BYTE_STRINGS, STRINGS, MAPS, SETS, LISTS, SEQUENCES];
pub const SORTS: [SortId; 15] =
    [INT, BOOL, STRING, BYTES, MAP, SET, LIST, ITEM, K, BYTE, WORD, ODD_WORD, ENDIANNESS, SIGNEDNESS, EXP];

pub fn boxed(algebra: &Algebra, content: &Value) -> Value {
    Value::node(
        algebra.symbol(if content.head() == SymbolId::INT { "boxInt" } else { "box" }),
        [content.clone()],
    )
}

pub fn random_value(algebra: &Algebra, random: &mut Rng, sort: SortId, is_wild: bool) -> Value {
    let items = |random: &mut Rng, most| {
        (0..random.usize(..=most)).map(|_| random_value(algebra, random, ITEM, false)).collect::<Vec<_>>()
    };
    let constant = |name| Value::constant(algebra.symbol(name));
    match sort {
        INT if is_wild && random.bool() => {
            let edge = (IBig::ONE << random.choice([1, 2, 3, 4, 7, 8, 16, 62, 64, 256]).unwrap())
                + random.i32(-1..=1);
            Value::from(if random.u8(..4) == 0 { -edge } else { edge })
        }
        INT => Value::from(if random.u8(..5) == 0 { random.i32(-3..9) } else { random.i32(0..4) }),
        BOOL => random.bool().into(),
        STRING => Value::string(random.choice(["", "a", "ab", "aba", "é", "1", "-2", "01", "é😊a"]).unwrap()),
        BYTES => Value::bytes(
            &(0..random.usize(..7))
                .map(|_| random.choice([0, 0, 1, 2, 0x80, 0xff]).unwrap())
                .collect::<Vec<_>>(),
        ),
        MAP => Map::from_items(SymbolId::MAP, items(random, 3).into_iter().zip(items(random, 6))).into(),
        SET => Set::from_items(SymbolId::SET, items(random, 3)).into(),
        LIST => List::from_items(SymbolId::LIST, items(random, 5)).into(),
        K => Value::sequence(items(random, 2)),
        ENDIANNESS => constant(if random.u8(..4) > 0 { "bigEndianBytes" } else { "littleEndianBytes" }),
        SIGNEDNESS => constant(if random.u8(..4) > 0 { "unsignedBytes" } else { "signedBytes" }),
        ITEM | EXP => match random.u8(..12) {
            0 => constant("nil"),
            1 => boxed(algebra, &random_value(algebra, random, EXP, false)),
            2 => {
                Value::node(algebra.symbol("pair"), [0, 1].map(|_| random_value(algebra, random, EXP, false)))
            }
            3 if sort == ITEM => random.bool().into(),
            _ => random_value(algebra, random, INT, false),
        },
        _ => {
            let (width, any) = (algebra.width(sort) as u32, random.u64(..));
            let bits = random
                .choice([0, 1, 2, 3, 4, 8, 15, 0xf0, 255, !0x3c, 1 << (width - 1), u64::MAX, any])
                .unwrap();
            Value::mint_from_limbs(algebra.head_of(sort), width, &[bits])
        }
    }
}
