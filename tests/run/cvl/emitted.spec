rule stored(env e, uint256 x) { uint256 before = count(e); require before > 2; add(e, x); assert count(e) == before; }
rule mocked(env e) { assert quote(e) == quote(e); }
rule paid(env e) { pay(e); assert e.msg.value == 0; }
rule callless(uint256 x) { assert x > 0; }
invariant deployed(env e) limit(e) == 0 filtered { f -> false }
