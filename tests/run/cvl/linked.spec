rule linked(method f, env e, calldataarg args) { f(e, args); assert quote(e) == 7; }
rule notLinked(env e) { assert quote(e) == 7; }
rule leftOut { assert false; }
