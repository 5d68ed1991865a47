methods { function stamp() external returns (uint256) envfree; }

rule power(uint256 x, uint256 y) { assert y ^ x >= 0; }
use builtin rule deepSanity;
