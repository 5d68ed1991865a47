ghost mapping(address => mapping(uint256 => mathint)) table;
ghost mapping(address => mathint) shares;

rule partial(address a, address b) {
    mathint own = sum uint256 k. table[a][k];
    mathint other = sum uint256 k. table[b][k];
    mathint all = sum address x, uint256 k. table[x][k];
    table[a][3] = table[a][3] - 2;
    assert (sum uint256 k. table[a][k]) == own - 2 && (sum address x, uint256 k. table[x][k]) == all - 2;
    assert a != b => (sum uint256 k. table[b][k]) == other;
}
rule notPartial(address a, address b) {
    mathint other = sum uint256 k. table[b][k];
    table[a][3] = 0;
    assert (sum uint256 k. table[b][k]) == other;
}

rule parts(address a, address b) { assert a != b => shares[a] + shares[b] <= (usum address x. shares[x]); }
rule notParts(address a, address b) { assert shares[a] + shares[b] <= (usum address x. shares[x]); }
rule notNegative(address a) { shares[a] = -1; assert true; }

// A run counts only if the entries that it does not read can make up the rest of the sum.
ghost mapping(bool => uint256) sides;
ghost mapping(uint32 => uint8) small;
ghost mapping(address => mapping(uint256 => uint256)) rows;

rule rest(address a) { satisfy (usum address x. shares[x]) == shares[a] + 7; }
rule smallRest() { satisfy (usum uint32 k. small[k]) == 1000; }
rule beyondAllEntries() { satisfy (usum uint32 k. small[k]) > 2^40; }
rule beyondBothSides() { require sides[true] == 0 && sides[false] == 0; satisfy (usum bool b. sides[b]) > 0; }
rule beyondQuantifier() { require forall address x. shares[x] < 1; satisfy (usum address x. shares[x]) > 0; }
rule notBeyondZeros() { require forall address x. shares[x] == 0; satisfy (usum address x. shares[x]) > 0; }
rule zeros() {
    mathint total = usum address x. shares[x];
    require forall address x. shares[x] == 0;
    assert total == 0;
}
rule someZeros() { require forall uint8 k. small[k] == 0; assert (usum uint32 k. small[k]) == 0; }
rule beyondWhole(address a) { satisfy (usum uint256 k. rows[a][k]) > (usum address x, uint256 k. rows[x][k]); }
rule belowZero() { satisfy exists address a. (usum uint256 k. rows[a][k]) < 0; }
