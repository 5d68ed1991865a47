rule narrowing(uint256 x) { uint256 y = x + 1; assert y > x; }
rule noEnvironment { assert count() == 0; }
rule misspelt(env e) { assert cuont(e) == 0; }
rule mixed(address a, bool b) { assert a == b; }
rule silent(env e) { add(e, 1); }
