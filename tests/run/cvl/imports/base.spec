methods { function count() external returns (uint256) envfree; }

definition step() returns mathint = 1;
function prepare(uint256 x) { require x == 1; }

rule steps(env e, uint256 x) { mathint before = count(); prepare(x); add(e, x); assert count() == before + step(); }
rule notSteps(env e, uint256 x) { mathint before = count(); prepare(x); add(e, x); assert count() == before + 1; }
rule notUsed { assert false; }

rule keeps(method f, env e, calldataarg args) { uint256 before = count(); f(e, args); assert count() == before; }
invariant small() count() < 10;
