using Feed as feed;

rule unknownPrice(env e) { assert quote(e) == quote(e); }
rule unknownPoke(env e) { uint256 before = feed.price; nudge(e); assert feed.price == before || feed.price == 7; }
rule ownStorage(env e) { uint256 before = count(e); require oracle(e) != currentContract; nudge(e); assert count(e) == before; }
rule knownPoke(env e) { require oracle(e) == feed; nudge(e); assert quote(e) == 7; }
