methods { function stamp() external returns (uint256) envfree; }

rule power(uint256 x) { assert 2 ^ x > 0; }
strong invariant always(env e) count(e) >= 0 filtered { f -> false }
use builtin rule deepSanity;
