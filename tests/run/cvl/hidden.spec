ghost bool written;
hook Sstore table[KEY uint256 key] uint256 value { written = true; }
rule neverWritten(env e, uint256 slot) { require !written; put(e, slot); assert !written; }
