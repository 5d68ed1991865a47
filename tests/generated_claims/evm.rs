//! Claims about generated EVM code. Each runs it on unknown arguments, and only then asks about one concrete run: the
//! true claim says that those arguments give that run's output and gas, and the false one that they do not.

use std::fs;

use fastrand::Rng;
use itertools::Itertools;
use kite::prove::{Limits, Plan, Specification, Verdict};
use kite::{Cache, Definition, Options, Source, World};

use crate::bytecode::{self, ARGUMENTS};
use crate::seeds;

fn literal(bytes: &[u8]) -> String {
    format!("b\"{}\"", bytes.iter().map(|byte| format!("\\x{byte:02x}")).join(""))
}

fn claims(evm: &Definition, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let code = literal(&bytecode::program(&mut random));
    let pool = [(); 3].map(|()| bytecode::word(&mut random));
    let arguments = (0..ARGUMENTS).map(|_| random.choice(pool).unwrap()).collect_vec();
    let call =
        |input: &str| format!("call(actor(99p160, 0p160, 0p256, false), load({code}), 0, {input}, 1000000)");

    let request = Source::new("request", &call(&literal(&arguments.concat())));
    let mut run = evm.start([("PGM", request)], World::sealed()).unwrap();
    run.finish().unwrap();
    let outcome = evm.pretty(&run.cell("k").unwrap().fields()[0]);
    assert!(outcome.contains("Success"), "seed {seed}: {outcome}");

    let input = (0..ARGUMENTS).map(|index| format!("X{index}:Word")).join(", ");
    let pin = |(index, word): (usize, &[u8; 32])| format!("X{index} ==MInt bigEndian({})", literal(word));
    let pins = arguments.iter().enumerate().map(pin).join(" andBool ");
    let claim = |name: &str, relation: &str| {
        format!(
            "claim [{name}-{seed}]: <k> {} => #outcome(?Status, ?Output, ?Gas) </k> <fork> Osaka </fork>
               <accounts> .Map => ?_ </accounts> <original> .Map </original> <warmSlots> .Set => ?_ </warmSlots>
               <touched> _ => ?_ </touched> <refund> _ => ?_ </refund>
               ensures ({pins}) impliesBool #outcome(?Status, ?Output, ?Gas) {relation} {outcome}\n",
            call(&format!("encode({input})")),
        )
    };
    claim("true", "==K") + &claim("false", "=/=K")
}

#[test]
fn symbolic_runs_of_bytecode_hold_the_concrete_ones() {
    let evm = Definition::load("evm", &Options::default(), Cache::none()).unwrap();
    let text = seeds(24).map(|seed| claims(&evm, seed)).join("");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("code-spec.k");
    let header = "requires \"evm/proofs/contracts.md\" module CODE-SPEC imports EVM-CONTRACTS";
    fs::write(&path, format!("{header}\n{text}endmodule")).unwrap();

    let specification = Specification::load(&path, "evm", &Options::default(), None, Cache::none()).unwrap();
    let plan = Plan { limits: Limits { branches: 200, ..Limits::default() }, ..Plan::default() };
    let proofs = specification.prove(&plan, &()).unwrap();
    let mut settled = 0;
    for report in &proofs.claims {
        let is_true = report.name.contains("true");
        let [right, wrong] =
            if is_true { [Verdict::Proved, Verdict::Refuted] } else { [Verdict::Refuted, Verdict::Proved] };
        assert!(![wrong, Verdict::Vacuous].contains(&report.verdict), "{report}");
        settled += usize::from(report.verdict == right);
    }
    assert!(10 * settled >= 9 * proofs.claims.len(), "too many claims are open:\n{proofs}");
}
