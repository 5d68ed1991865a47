//! Streams, files and processes.

use std::fs;

use super::*;

const NOTHING: Outcome = Ok(Value::constant(SymbolId::EMPTY));

fn open_bench() -> Bench {
    Bench { world: World::with_streams(std::io::empty(), std::io::sink(), std::io::sink()), ..Bench::new() }
}

#[test]
fn output_is_complete_before_input_is_awaited() {
    let output = tempfile::NamedTempFile::new().unwrap();
    let world = World::with_streams("aé😊".as_bytes(), output.reopen().unwrap(), std::io::sink());
    let mut bench = Bench { world, ..Bench::new() };
    for _ in 0..1000 {
        assert_eq!(bench.call(Hook::IoWrite, [1.into(), text("é")]), NOTHING);
    }
    assert_eq!(bench.call(Hook::IoGetc, [0.into()]), Ok(97.into()));
    assert_eq!(fs::read_to_string(output.path()).unwrap(), "é".repeat(1000));
    for expected in ["é", "😊", ""] {
        assert_eq!(bench.call(Hook::IoRead, [0.into(), 1.into()]), Ok(text(expected)));
    }
    assert_eq!(bench.call(Hook::IoGetc, [0.into()]), Ok(bench.node("#EOF", [])));
    assert_eq!(bench.call(Hook::IoTell, [0.into()]), Ok(bench.node("#ESPIPE", [])));
}

#[test]
fn a_file_is_read_and_written_at_one_position() {
    let (mut bench, folder) = (open_bench(), tempfile::tempdir().unwrap());
    let template = text(&format!("{}/file-XXXXXX", folder.path().display()));
    let file = bench.call(Hook::IoMkstemp, [template]).unwrap();
    let [path, descriptor] = [0, 1].map(|index| file.fields()[index].clone());
    assert_eq!(bench.call(Hook::IoWrite, [descriptor.clone(), text("abcd")]), NOTHING);
    assert_eq!(bench.call(Hook::IoSeekEnd, [descriptor.clone(), (-3).into()]), NOTHING);
    assert_eq!(bench.call(Hook::IoGetc, [descriptor.clone()]), Ok(98.into()));
    assert_eq!(bench.call(Hook::IoPutc, [descriptor.clone(), 0xff.into()]), NOTHING);
    assert_eq!(bench.call(Hook::IoTell, [descriptor.clone()]), Ok(3.into()));
    assert_eq!(bench.call(Hook::IoClose, [descriptor.clone()]), NOTHING);
    assert_eq!(
        bench.call(Hook::IoClose, [descriptor.clone()]),
        Ok(Value::sequence([bench.node("#EBADF", [])]))
    );

    assert_eq!(bench.call(Hook::IoOpen, [path.clone(), text("r")]), Ok(descriptor.clone()));
    assert_eq!(bench.call(Hook::IoRead, [descriptor, i64::MAX.into()]), Ok(text("abÿd")));
    bench = open_bench();
    assert_eq!(bench.call(Hook::IoOpen, [path, text("r")]), Ok(bench.node("#ENOENT", [])));
}

#[test]
fn only_an_open_world_runs_commands_and_touches_files() {
    let command = text("echo out; echo error >&2; exit 3");
    let mut bench = open_bench();
    let expected = bench.node("#systemResult", [3.into(), text("out\n"), text("error\n")]);
    assert_eq!(bench.call(Hook::IoSystem, [command]), Ok(expected));

    let (mut bench, folder) = (Bench::new(), tempfile::tempdir().unwrap());
    let path = text(&format!("{}/XXXXXX", folder.path().display()));
    for hook in [Hook::IoSystem, Hook::IoRemove, Hook::IoMkstemp, Hook::KreflectionGetenv] {
        assert_eq!(bench.call(hook, [path.clone()]), Err(Undefined::Sealed));
    }
    for hook in [Hook::IoOpen, Hook::IoLog] {
        assert_eq!(bench.call(hook, [path.clone(), text("w")]), Err(Undefined::Sealed));
    }
}

#[test]
fn a_seed_repeats_its_numbers() {
    let mut bench = open_bench();
    let mut draw = || {
        assert_eq!(bench.call(Hook::IntSrand, [5.into()]), NOTHING);
        (0..100).map(|_| bench.call(Hook::IntRand, [3.into()]).unwrap()).collect::<Vec<_>>()
    };
    let numbers = draw();
    assert_eq!(numbers, draw());
    assert_eq!(Value::from(Set::from_items(SymbolId::SET, numbers)), set(0..3));
}
