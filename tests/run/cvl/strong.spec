methods { function held() external returns (uint256) envfree; function owed() external returns (uint256) envfree; }

definition lends(method f) returns bool = f.selector == sig:lend(address).selector;

weak invariant between() held() == owed() filtered { f -> lends(f) }
strong invariant notDuring() held() == owed() filtered { f -> lends(f) }
strong invariant during(uint256 most) owed() <= most => held() <= most filtered { f -> lends(f) }
