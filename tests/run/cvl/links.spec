using Feed as feed;
links { currentContract.oracle => feed; }

rule linked(env e) { nudge(e); assert quote(e) == 7; }
rule notLinked(env e) { assert quote(e) == 7; }
