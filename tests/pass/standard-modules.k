// Every standard module loads, and none clashes with another.
requires "json.md"
requires "rat.md"
requires "substitution.md"

module STANDARD-MODULES
  imports ARRAY
  imports BYTES
  imports BYTES-KORE
  imports COLLECTIONS
  imports DOMAINS
  imports FLOAT
  imports INT-SYMBOLIC
  imports JSON
  imports K-LOCATIONS
  imports K-REFLECTION
  imports MAP-SYMBOLIC
  imports MINT
  imports RAT
  imports SET-SYMBOLIC
  imports STRING-BUFFER
  imports SUBSTITUTION
endmodule
