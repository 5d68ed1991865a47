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
