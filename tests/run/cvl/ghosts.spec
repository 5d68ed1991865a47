ghost mathint stores;
persistent ghost mathint attempts;
ghost mapping(uint256 => uint256) stock;
ghost rate(uint256) returns uint256 { axiom forall uint256 x. rate(x) > 0; }

hook Sstore count uint256 value { stores = stores + 1; attempts = attempts + 1; }
hook Sstore items[KEY uint256 key].stock uint256 value { stock[key] = value; }

rule undone(env e, uint256 x) { mathint before = stores; add@withrevert(e, x); assert stores == before + (lastReverted ? 0 : 1); }
rule notUndone(env e, uint256 x) { mathint before = attempts; add@withrevert(e, x); assert lastReverted => attempts == before; }

rule mirrored(env e, uint256 key, uint256 x) { fill(e, key, x, 0); assert stock[key] == x; }
rule notMirrored(env e, uint256 key, uint256 other) { fill(e, key, 1, 0); assert stock[other] == 1; }

rule everyKey(env e, uint256 key) { require forall uint256 k. stock[k] < 9; fill(e, key, 8, 0); assert forall uint256 k. stock[k] < 9; }
rule notEveryKey(env e, uint256 key) { require forall uint256 k. stock[k] < 9; fill(e, key, 9, 0); assert forall uint256 k. stock[k] < 9; }

rule someKey(env e) { fill(e, 3, 8, 0); assert exists uint256 k. stock[k] == 8; }

rule positive(uint256 x) { assert rate(x) != 0; }

rule grows { mathint before = stores; havoc stores assuming stores@new > stores@old; assert stores > before; }
rule notGrows { mathint before = stores; havoc stores; assert stores >= before; }
