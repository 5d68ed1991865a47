methods { function _.ping() external => NONDET; }
definition size(uint8 n) returns mathint = 8;
definition size(uint n) returns mathint = 256;
