import "base.spec";

override definition step() returns mathint = 2;
override function prepare(uint256 x) { require x == 2; }

use rule steps;
use rule notSteps;
use rule keeps filtered { f -> f.isPayable || f.numberOfArguments == 1 }
use invariant small filtered { f -> f.isPayable } { preserved add(uint256 x) { require count() + x < 10; } }

rule required { requireInvariant small(); assert count() < 11; }
rule notRequired(env e) { add(e, 1); requireInvariant small(); assert count() < 10; }

rule noMethod(method f) filtered { f -> f.isFallback } { assert false; }
rule noRun(env e) { require e.msg.value > 0; add(e, 1); assert false; }
rule both(env e, uint256 x) { add(e, x); satisfy x > 5; assert count() >= x; satisfy x < 7; satisfy x == 7; }
