//! Compares every representation with a naive model on seeded random sets.

use std::collections::BTreeSet;

use dashu_int::IBig;
use fastrand::Rng;
use skep_value::{Arrow, Form, Pile, Set, Side, Value};

const SIZE: i64 = 6;

/// Ways to turn 0..SIZE into values. Each leads to other representations.
const CODINGS: [fn(i64) -> Value; 8] = [
    Value::Int,
    |n| Value::Int(n + 61),
    |n| Value::Int(n * n - 9),
    |n| Value::from(IBig::from(i64::MAX) - 3 + n),
    |n| Value::text(n.to_string()),
    |n| Value::pair(Value::Int(n / 2), Value::Int(n % 2)),
    |n| Value::pair(Value::Int(n / 2 * 100), Value::Int(n % 2)),
    |n| Set::range(1, n * 20).into(),
];

type Pairs = BTreeSet<(i64, i64)>;

fn subset(random: &mut Rng) -> BTreeSet<i64> {
    (0..SIZE).filter(|_| random.bool()).collect()
}

fn relation(random: &mut Rng) -> Pairs {
    match random.u8(..3) {
        0 => subset(random).into_iter().map(|x| (x, random.i64(0..SIZE))).collect(),
        _ => (0..random.u8(..10)).map(|_| (random.i64(0..SIZE), random.i64(0..SIZE))).collect(),
    }
}

fn set_of(code: fn(i64) -> Value, items: impl IntoIterator<Item = i64>) -> Set {
    Set::from_values(items.into_iter().map(code).collect())
}

#[test]
fn set_operators_agree_with_the_model() {
    for seed in 0..2000 {
        let random = &mut Rng::with_seed(seed);
        let (code, a, b) = (CODINGS[random.usize(..CODINGS.len())], subset(random), subset(random));
        let (x, y) = (set_of(code, a.clone()), set_of(code, b.clone()));
        assert_eq!(x.union(&y), Ok(set_of(code, &a | &b)), "seed {seed}");
        assert_eq!(x.intersection(&y), Ok(set_of(code, &a & &b)), "seed {seed}");
        assert_eq!(x.difference(&y), Ok(set_of(code, &a - &b)), "seed {seed}");
        assert_eq!((x.is_subset(&y), x.equals(&y)), (Ok(a.is_subset(&b)), Ok(a == b)), "seed {seed}");
        assert_eq!(x.card(), Ok(a.len().into()), "seed {seed}");
        assert!((0..SIZE).all(|n| x.contains(&code(n)) == Ok(a.contains(&n))), "seed {seed}");
        assert_eq!(Set::from_values(x.to_vec().unwrap()), x, "seed {seed}");
    }
}

#[test]
fn relation_operators_agree_with_the_model() {
    for seed in 0..3000 {
        let random = &mut Rng::with_seed(seed);
        let code = CODINGS[random.usize(..CODINGS.len())];
        let of =
            |pairs: Pairs| Set::from_values(pairs.into_iter().map(|(x, y)| Value::pair(code(x), code(y))).collect());
        let (r, s, a) = (relation(random), relation(random), subset(random));
        let (x, y, set) = (of(r.clone()), of(s.clone()), set_of(code, a.clone()));
        let kept = |keep: &dyn Fn(&(i64, i64)) -> bool| r.iter().copied().filter(keep).collect::<Pairs>();
        let compose = |r: &Pairs, s: &Pairs| -> Pairs {
            r.iter().flat_map(|p| s.iter().filter(|q| q.0 == p.1).map(|q| (p.0, q.1))).collect()
        };
        let expected = [
            (x.union(&y), of(&r | &s)),
            (x.intersection(&y), of(&r & &s)),
            (x.difference(&y), of(&r - &s)),
            (x.domain(), set_of(code, r.iter().map(|p| p.0))),
            (x.range_of(), set_of(code, r.iter().map(|p| p.1))),
            (x.inverse(), of(r.iter().map(|p| (p.1, p.0)).collect())),
            (x.image(&set), set_of(code, kept(&|p| a.contains(&p.0)).iter().map(|p| p.1))),
            (x.preimage(&set), set_of(code, kept(&|p| a.contains(&p.1)).iter().map(|p| p.0))),
            (x.restrict(Side::Left, &set, true), of(kept(&|p| a.contains(&p.0)))),
            (x.restrict(Side::Left, &set, false), of(kept(&|p| !a.contains(&p.0)))),
            (x.restrict(Side::Right, &set, true), of(kept(&|p| a.contains(&p.1)))),
            (x.restrict(Side::Right, &set, false), of(kept(&|p| !a.contains(&p.1)))),
            (x.overridden(&y), of(&kept(&|p| s.iter().all(|q| q.0 != p.0)) | &s)),
            (x.with_point(code(2), code(4)), of(&kept(&|p| p.0 != 2) | &Pairs::from([(2, 4)]))),
            (x.compose(&y), of(compose(&r, &s))),
            (x.transitive_closure(), of((0..SIZE).fold(r.clone(), |paths, _| &paths | &compose(&paths, &r)))),
            (set.identity(), of(a.iter().map(|&n| (n, n)).collect())),
            (
                set.product(&set).and_then(Set::canonical),
                of(a.iter().flat_map(|&m| a.iter().map(move |&n| (m, n))).collect()),
            ),
            (x.to_function().and_then(|images| images.to_relation()), x.clone()),
        ];
        for (law, (found, expected)) in expected.into_iter().enumerate() {
            assert_eq!(found, Ok(expected), "seed {seed}, law {law}");
        }
        for n in 0..SIZE {
            let images = Vec::from_iter(kept(&|p| p.0 == n));
            let only = (images.len() == 1).then(|| code(images[0].1));
            assert_eq!(x.apply(&code(n)).unwrap().as_deref(), only.as_ref(), "seed {seed}");
        }
        assert_eq!(x.is_function(), Ok(r.iter().all(|p| kept(&|q| q.0 == p.0).len() == 1)), "seed {seed}");
    }
}

#[test]
fn sequence_operators_agree_with_vectors() {
    for seed in 0..1000 {
        let random = &mut Rng::with_seed(seed);
        let code = CODINGS[random.usize(..CODINGS.len())];
        let mut items = || Vec::from_iter((0..[0, 1, 3, 62, 64][random.usize(..5)]).map(|_| code(random.i64(0..SIZE))));
        let (a, b) = (items(), items());
        let (x, y) = (Set::sequence(a.clone()), Set::sequence(b.clone()));
        let both = x.concatenate(&y).unwrap();
        assert_eq!(both.items().unwrap(), [&a[..], &b].concat(), "seed {seed}");
        assert_eq!(Set::from_values(both.to_vec().unwrap()), both, "seed {seed}");
        assert_eq!(
            (both.take(&a.len().into()), both.drop_first(&a.len().into())),
            (Ok(x.clone()), Ok(y)),
            "seed {seed}"
        );
        assert_eq!(x.reverse().and_then(|reversed| reversed.last()).ok(), a.first().cloned(), "seed {seed}");
        assert_eq!(x.append(code(1)).and_then(|longer| longer.front()), Ok(x.clone()), "seed {seed}");
        assert_eq!(x.prepend(code(1)).and_then(|longer| longer.tail()), Ok(x), "seed {seed}");
    }
}

#[test]
fn a_space_counts_lists_and_contains_the_same_relations() {
    for (from, to, demands) in itertools::iproduct!(0..4, 0..4, 0..16) {
        let [functional, total, injective, surjective] = [1, 2, 4, 8].map(|bit| demands & bit != 0);
        let arrow = Arrow { functional, total, injective: injective && functional, surjective };
        let (from, to) = (Set::range(1, from), Set::range(100, 99 + to));
        let space = Set::symbolic(Form::Relations(from.clone(), arrow, to.clone()));
        let all = Set::symbolic(Form::Subsets { base: from.product(&to).unwrap(), filled: false, finite: false });
        let members = all.filter(|relation| space.contains(relation)).unwrap();
        assert_eq!(space.elements().unwrap().count(), members.listed().unwrap(), "{space:?}");
        assert_eq!((space.card(), space.is_empty()), (members.card(), members.is_empty()), "{space:?}");
        assert_eq!(space.canonical(), Ok(members));
    }
}

#[test]
fn a_pile_counts_the_memory_that_its_values_own() {
    // Zeroed pages take no memory until they are written.
    let large = || Value::text(String::from_utf8(vec![0; 1 << 24]).unwrap());
    let (shared, mut copies, mut originals) = (large(), Pile::<Value>::new(100), Pile::<Value>::new(100));
    assert_eq!((0..100).try_for_each(|_| copies.push(shared.clone())), Ok(()));
    assert!(copies.push(shared).unwrap_err().is_cut());
    assert_eq!((0..100).position(|_| originals.push(large()).is_err()), Some(64));
}

/// So many that the operators run on a thread of their own.
const MANY: i64 = 300_000;

#[test]
fn long_sequences_and_relations_obey_the_same_laws() {
    let sequence = |items: &mut dyn Iterator<Item = i64>| Set::sequence(items.map(Value::Int).collect());
    let long = sequence(&mut (1..=MANY));
    assert_eq!(long.reverse(), Ok(sequence(&mut (1..=MANY).rev())));
    assert_eq!(long.tail().unwrap().prepend(Value::Int(1)).as_ref(), Ok(&long));
    assert_eq!(long.front().unwrap().append(Value::Int(MANY)).as_ref(), Ok(&long));
    let twice = sequence(&mut (1..=MANY).chain(1..=MANY));
    assert_eq!(long.concatenate(&long).as_ref(), Ok(&twice));
    assert_eq!(Set::sequence(vec![long.clone().into(); 2]).flatten(), Ok(twice));
    assert_eq!(long.with_point(Value::Int(1), Value::Int(0)), Ok(sequence(&mut [0].into_iter().chain(2..=MANY))));
    assert_eq!((long.inverse(), long.range_of()), (Ok(long.clone()), Ok(Set::range(1, MANY))));
    assert_eq!(long.tail().unwrap().reachable_from(&Set::range(1, 1)), Ok(Set::range(2, MANY)));
}

#[test]
fn hashing_a_value_with_shared_parts_can_be_interrupted() {
    let doubled = |value: Value, _| Set::sequence(vec![value; 2]).into();
    let (value, mut hasher) = ((0..60).fold(Value::Int(100), doubled), std::hash::DefaultHasher::new());
    let digest = skep_value::control::with_allowance(100_000, || value.digest(&mut hasher));
    assert_eq!(digest.map_err(|fault| fault.kind()), Err(skep_value::FaultKind::Interrupted));
}
