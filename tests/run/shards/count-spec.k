requires "../saved-proofs/count.k"

module COUNT-SPEC
  imports COUNT

  rule [twice]: twice(N) => 2 *Int N [simplification]

  claim [start]: <k> start => .K </k> <n> N => 0 </n> <sum> _ => twice(N) </sum> requires N >=Int 0
  claim [loop]: <k> loop => .K ... </k> <n> N => 0 </n> <sum> S => S +Int 2 *Int N </sum> requires N >=Int 0
  claim [once]: <k> start => .K </k> <n> 1 => 0 </n> <sum> _ => 2 </sum>
endmodule

// The first claim follows from the second, and both are false.
module FALSE-SPEC
  imports COUNT

  claim [start]: <k> start => .K </k> <n> N => 0 </n> <sum> _ => 3 *Int N </sum> requires N >=Int 0
  claim [loop]: <k> loop => .K ... </k> <n> N => 0 </n> <sum> S => S +Int 3 *Int N </sum> requires N >=Int 0
endmodule
